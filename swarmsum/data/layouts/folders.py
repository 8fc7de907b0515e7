"""From the files in a folder to the parts of a data set."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import partial
from pathlib import Path

from swarmsum.data.layouts import stories
from swarmsum.data.layouts.lines import read_aligned, read_lines
from swarmsum.data.layouts.tables import is_table, table_parts
from swarmsum.data.names import ABSTRACTS, SOURCES, SUMMARIES, SplitNamer, name_words
from swarmsum.data.records import Part
from swarmsum.errors import UserError, some
from swarmsum.files import format_of

_NOT_DATA = re.compile(
    r"[.~]|__|(readme|licen[cs]e|notice|citation|vocab)\b|cache-\w+\.arrow$"
    r"|(dataset_dict|dataset_infos?|state)\.json$",
    re.IGNORECASE,
)
_URL_LIST = re.compile(r"(all_(train|val|test)|\w+_wayback_\w+_urls)\.txt")
_SHARD = re.compile(r"-[0-9a-f]{16}\b|\d+")
_DERIVED = {"tokenized", "tok", "bpe"}
_TEXT = (".txt", ".story", ".text")


def files_under(folder: Path) -> Iterator[str]:
    """In order of name. As text, since there may be hundreds of thousands."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        # See et al.'s `chunked` repeats the files beside it.
        skipped = {"url_lists", *["chunked"] * any(name.endswith(".bin") for name in names)}
        real = os.path.realpath(parent)
        if real in visited or "run.json" in names or "model.json" in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(
            f for f in folders if f not in skipped and not f.startswith((".", "__"))
        )
        kept = (n for n in sorted(names) if not _NOT_DATA.match(n) and not _URL_LIST.fullmatch(n))
        yield from (os.path.join(parent, name) for name in kept)


def url_lists_near(folder: Path) -> list[Path]:
    """As far up as from `cnn/stories` to the folder that holds `cnn` and `url_lists`."""
    inner = [folder, folder / "url_lists", *sorted(folder.glob("*/url_lists"))]
    for near in [*inner, *(each / "url_lists" for each in folder.absolute().parents[:2])]:
        if found := [
            path for path in sorted(near.glob("[acd]*.txt")) if _URL_LIST.fullmatch(path.name)
        ]:
            return found
    return []


def role_in(name: str) -> tuple[str, tuple[str, ...]] | None:
    """Of a name such as `test.source` or `src-train.txt`: the role, and the words beside it."""
    words = [word for word in name_words(name) if word not in ("txt", "gz", "tagged")]
    for role, names in ("summary", SUMMARIES | ABSTRACTS), ("source", SOURCES):
        if names.intersection(words):
            return role, tuple(word for word in words if word not in names)
    return None


class Folder:
    def __init__(self, root: Path, namer: SplitNamer, known: Set[str], beside: Path) -> None:
        """URL lists are also looked for near `beside`, the folder of an archive that `root` is."""
        self._root, self._namer, self._known, self._beside = root, namer, known, beside

    def parts(self, files: list[Path]) -> Iterator[Part]:
        tables = [file for file in files if is_table(file.name)]
        self._check_distinct(tables)
        for file in tables:
            yield from table_parts(file, self._split_of(file), self._namer, self._known)
        others = [file for file in files if not is_table(file.name)]
        texts = [file for file in others if format_of(file.name) in _TEXT]
        marked = [file for file in texts if format_of(file.name) == ".story"]
        found = list(self._stories(marked)) or self._paired(texts) or self._aligned(others)
        yield from found or ([] if tables else self._stories(texts))

    def _split_of_folder(self, folder: Path) -> str | None:
        names = [*reversed(folder.relative_to(self._root).parts), self._root.absolute().name]
        return next(filter(None, map(self._namer.exactly, names)), None)

    def _split_of(self, file: Path) -> str | None:
        return self._namer.within(file.name) or self._split_of_folder(file.parent)

    def _check_distinct(self, tables: list[Path]) -> None:
        """A split may come in numbered shards. Other files of one split are rivals."""
        seen: dict[tuple[Path, str], Path] = {}
        for file in tables:
            if split := self._namer.within(file.name):
                first = seen.setdefault((file.parent, split), file)
                if _SHARD.sub("", first.name) != _SHARD.sub("", file.name):
                    raise UserError(
                        f"{file.parent}: both {first.name} and {file.name} could be the {split} "
                        f"split; keep one, or choose with --set data.splits.{split}=NAME"
                    )

    def _stories(self, files: list[Path]) -> Iterator[Part]:
        lists = (url_lists_near(self._root) or url_lists_near(self._beside)) if files else []
        official = stories.official_splits(lists, self._namer)
        groups = defaultdict(list)
        for file in files:
            groups[file.parent, official.get(stories.id_of(file))].append(file)
        for (folder, split), paths in groups.items():
            read = partial(stories.read_stories, paths, self._subject_of(folder))
            yield Part(str(folder), split or self._split_of_folder(folder), read)

    def _subject_of(self, folder: Path) -> dict[str, str]:
        """The folder next to the split's, as in MixSub, where AABS1 is a part of AABS."""
        names = folder.relative_to(self._root).parts[-2:]
        others = [name for name in names if not self._namer.exactly(name)]
        if len(names) < 2 or len(others) != 1 or "dataset" in others[0].lower():
            return {}
        return {"subject": re.sub(r"(?<=[A-Z])\d$", "", others[0])}

    def _paired(self, files: list[Path]) -> list[Part]:
        """Sibling folders such as `articles` and `reference`, whose files pair up by name."""
        groups: dict[tuple[Path, Path], dict[str, dict[str, Path]]] = defaultdict(dict)
        roles = defaultdict(set)
        places = {folder: self._role_folder(folder) for folder in {file.parent for file in files}}
        for file in files:
            if place := places[file.parent]:
                role, key = place
                roles[key].add(role)
                pair = groups[key].setdefault(stories.id_of(file), {})
                if pair.setdefault(role, file) != file:
                    raise UserError(f"both {pair[role]} and {file} could be one {role}; keep one")
        return [
            Part(
                str(above),
                self._split_of_folder(above / below),
                partial(stories.read_paired, pairs),
            )
            for (above, below), pairs in groups.items()
            if len(roles[above, below]) == 2
        ]

    def _role_folder(self, folder: Path) -> tuple[str, tuple[Path, Path]] | None:
        for each in [folder, *folder.parents][: len(folder.relative_to(self._root).parts)]:
            if found := role_in(each.name):
                return found[0], (each.parent, folder.relative_to(each))
        return None

    def _aligned(self, files: list[Path]) -> list[Part]:
        pairs: dict[tuple[Path, tuple[str, ...]], dict[str, Path]] = defaultdict(dict)
        for file in files:
            if found := role_in(file.name):
                pair = pairs[file.parent, found[1]]
                if pair.setdefault(found[0], file) != file:
                    raise UserError(
                        f"both {pair[found[0]]} and {file} could be the {found[0]}; keep one"
                    )
        parts, twins = [], []
        for (folder, words), pair in pairs.items():
            plain = tuple(word for word in words if word not in _DERIVED)
            source = pair.get("source")
            if plain != words and (folder, plain) in pairs:
                twins += [file.name for file in pair.values()]
            elif source and "summary" in pair:
                read = partial(read_aligned, source, pair["summary"])
                parts.append(Part(str(source), self._split_of(source), read))
            elif source and (
                format_of(source.name) not in _TEXT or self._namer.within(source.name)
            ):
                parts.append(Part(str(source), self._split_of(source), partial(read_lines, source)))
        if twins:
            warnings.warn(f"{self._root}: left out tokenized copies: {some(twins)}", stacklevel=2)
        return parts

"""One example a file: text followed by @highlight marks, or a text beside its summary's file."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from swarmsum.data.layouts.lines import bounded_lines, whole_text
from swarmsum.data.markup import without_treebank_marks
from swarmsum.data.names import ABSTRACTS, PREDICTIONS, SOURCES, SUMMARIES, SplitNamer
from swarmsum.data.records import Record

HIGHLIGHT = re.compile(r"^[^\S\n]*@highlight\b", re.MULTILINE | re.IGNORECASE)
_ROLE = re.compile(f"[._ -](?:{'|'.join(SOURCES | SUMMARIES | ABSTRACTS | PREDICTIONS)})$", re.I)


def id_of(path: Path) -> str:
    """`000007_reference.txt` is example 000007."""
    return _ROLE.sub("", Path(path.name.removesuffix(".gz")).stem)


def read_stories(paths: Iterable[Path], columns: Mapping[str, str]) -> Iterator[Record]:
    """A file without highlights is a text without a summary."""
    for path in paths:
        source, *highlights = HIGHLIGHT.split(without_treebank_marks(whole_text(path)))
        # A line each, so that no setting is needed to say that they are one summary.
        summary = "".join(" ".join(each.split()) + "\n" for each in highlights)
        yield Record(
            str(path), {"id": id_of(path), "source": source, "summary": summary, **columns}
        )


def read_paired(pairs: Mapping[str, Mapping[str, Path]]) -> Iterator[Record]:
    """For each id, the files of its source and its summary."""
    for name, files in pairs.items():
        texts = {
            role: whole_text(files[role]) if role in files else "" for role in ("source", "summary")
        }
        yield Record(str(next(iter(files.values()))), {"id": name, **texts})


def official_splits(url_lists: Iterable[Path], namer: SplitNamer) -> dict[str, str]:
    """By the name of each story's file, which is the SHA-1 of its address."""
    return {
        hashlib.sha1(line.strip().encode(), usedforsecurity=False).hexdigest(): split
        for path in url_lists
        if (split := namer.within(path.name))
        for line in bounded_lines(path)
    }

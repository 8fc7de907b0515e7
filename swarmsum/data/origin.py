"""From a data set's name, folder, archive or file to its parts."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from swarmsum.data import embedded, homes
from swarmsum.data.layouts.archives import is_archive, unpacked
from swarmsum.data.layouts.folders import Folder, files_under, role_in, url_lists_near
from swarmsum.data.layouts.tables import is_table, table_parts
from swarmsum.data.names import COLUMNS, SPLITS, SplitNamer
from swarmsum.data.records import Part
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError, unknown
from swarmsum.files import digest

NAMES = (embedded.NAME, *homes.HOMES)
_READABLE = (
    "JSON Lines, JSON, CSV, TSV, Excel, Parquet, .story or .txt files, or a line-aligned pair"
)


def is_named(data: str, start: Path = Path()) -> bool:
    """A folder of the user's own goes before a public set of the same name."""
    return data == embedded.NAME or (data in homes.HOMES and not (start / data).exists())


def partner_of(path: Path) -> Path | None:
    """The other file of a line-aligned pair."""
    if is_table(path.name) or not (own := role_in(path.name)):
        return None
    others = ((file, role_in(file.name)) for file in sorted(path.parent.iterdir()))
    return next(
        (f for f, r in others if r and r[1] == own[1] and r[0] != own[0] and f.is_file()), None
    )


def _without_wrappers(folder: Path) -> Path:
    """An archive's one top folder names the archive, and no subject."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


class Origin:
    def __init__(self, spec: DataSpec) -> None:
        self._spec, self._namer = spec, SplitNamer(spec.splits)
        self._shown: dict[str, str] = {}
        if spec.path == embedded.NAME:
            self._path, self._files = Path(), []
            return
        self._path = path = homes.fetched(spec.path) if is_named(spec.path) else Path(spec.path)
        if not path.exists():
            raise UserError(
                f"{path}: no such file or folder, and {unknown('data set', path.name, NAMES)}"
            )
        self._files = list(files_under(path)) if path.is_dir() else [str(path)]
        if path.is_file() and (partner := partner_of(path)):
            self._files.append(str(partner))

    def stamp(self) -> str:
        """Changes whenever the files do, and costs no reading."""
        if self._spec.path == embedded.NAME:
            return version(embedded.NAME)
        lists = url_lists_near(self._path if self._path.is_dir() else self._path.parent)
        stats = ((name, os.stat(name)) for name in [*self._files, *map(str, lists)])
        return digest(
            [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
        )

    def parts(self) -> Iterator[Part]:
        path, known = self._path, COLUMNS | self._spec.named_columns()
        if self._spec.path == embedded.NAME:
            for split in SPLITS:
                yield Part(
                    embedded.NAME, split, partial(embedded.read_aclsum, split), embedded.SECTIONS
                )
            return
        if not path.is_dir() and is_table(path.name, or_refused=True):
            yield from table_parts(path, self._namer.within(path.name), self._namer, known)
            return
        root, found = path if path.is_dir() else path.parent, False
        loose = [Path(name) for name in self._files if not is_archive(name)]
        for part in Folder(root, self._namer, known, root).parts(loose):
            found = True
            yield part
        for archive in () if found else map(Path, filter(is_archive, self._files)):
            inside = unpacked(archive)
            self._shown[str(inside)] = str(archive)
            inside = _without_wrappers(inside)
            folder = Folder(inside, self._namer, known, root)
            for part in folder.parts([Path(name) for name in files_under(inside)]):
                found = True
                yield replace(part, split=part.split or self._namer.within(archive.name))
        if not found:
            raise UserError(f"{self._spec.path}: there is no data to read; use {_READABLE}")

    @contextmanager
    def reporting(self) -> Iterator[list[str]]:
        """Collects warnings. In them and in errors, an unpacked file is named by its archive."""
        messages: list[str] = []
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                yield messages
        except UserError as error:
            raise UserError(self.shown(str(error))) from None
        ours = (each for each in caught or () if each.category is UserWarning)
        messages += dict.fromkeys(self.shown(str(each.message)) for each in ours)

    def shown(self, message: str) -> str:
        for inside, archive in self._shown.items():
            message = message.replace(inside, archive)
        return message

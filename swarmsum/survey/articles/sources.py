"""The XML files in files, folders and archives, one at a time. Nothing is unpacked to disk."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from swarmsum.data.layouts.archives import is_archive
from swarmsum.data.layouts.folders import files_under
from swarmsum.files import format_of
from swarmsum.survey.articles.jats import Damaged

MAX_BYTES = 200 * 10**6
_SUFFIXES = (".xml", ".nxml", ".jats")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, OSError)

Source = tuple[str, bytes | Damaged]
"""A file's name, and its content or what is wrong with it."""


def sources(path: Path) -> Iterator[Source]:
    for name in files_under(path) if path.is_dir() else [str(path)]:
        try:
            if is_archive(name):
                yield from (_zipped if name.lower().endswith(".zip") else _tarred)(name)
            elif _is_xml(name) or not path.is_dir():
                with open(name, "rb") as stream:
                    yield name, _content(name, stream)
        except (*_DAMAGE, RuntimeError) as error:
            yield name, Damaged(f"it can't be read to its end: {str(error).splitlines()[0]}")


def _is_xml(name: str) -> bool:
    """macOS adds files with the same names, after `._`."""
    return format_of(name) in _SUFFIXES and not PurePosixPath(name).name.startswith(".")


def _content(name: str, stream: IO[bytes]) -> bytes | Damaged:
    try:
        with gzip.open(stream) if name.lower().endswith(".gz") else stream as plain:
            content = plain.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error) as error:
        return Damaged(f"it can't be unpacked: {error}")
    return content if len(content) <= MAX_BYTES else Damaged("it is larger than 200 MB; split it")


def _zipped(path: str) -> Iterator[Source]:
    with zipfile.ZipFile(path) as archive:
        for name in filter(_is_xml, archive.namelist()):
            with archive.open(name) as stream:
                yield f"{path}/{name}", _content(name, stream)


def _tarred(path: str) -> Iterator[Source]:
    with tarfile.open(path) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if member.isfile() and _is_xml(member.name) and (stream := archive.extractfile(member)):
                yield f"{path}/{member.name}", _content(member.name, stream)

"""Zip and tar archives, unpacked once into the cache."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from swarmsum.errors import UserError
from swarmsum.files import file_digest, made_once

MAX_FILES = 2_000_000
MAX_BYTES = 20 * 10**9
_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError)


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def unpacked(path: Path) -> Path:
    """Only plain files are unpacked, never links."""

    def write(folder: Path) -> None:
        members = _zipped if path.suffix.lower() == ".zip" else _tarred
        try:
            for name, content in members(path):
                parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
                if ".." in parts or not parts:
                    raise UserError(f"{path}: {name!r} would lie outside the archive; repack it")
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with content, target.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
        except _DAMAGE as error:
            reason = str(error).partition("\n")[0]
            raise UserError(f"{path}: can't unpack it ({reason}); get it again") from None

    return made_once("archives", file_digest(path), write)


def check_zip(archive: zipfile.ZipFile, path: Path, most_bytes: int = MAX_BYTES) -> None:
    sizes = [member.file_size for member in archive.infolist()]
    _check(path, len(sizes), sum(sizes), most_bytes)


def _check(path: Path, files: int, size: int, most_bytes: int) -> None:
    if files > MAX_FILES or size > most_bytes:
        raise UserError(
            f"{path}: it unpacks to over {MAX_FILES:,} files or {most_bytes / 10**9:g} GB; split it"
        )


def _zipped(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        check_zip(archive, path)
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, archive.open(member)


def _tarred(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path) as archive:
        size = 0
        for count, member in enumerate(archive, 1):
            size += member.size
            _check(path, count, size, MAX_BYTES)
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
            elif not member.isdir():
                raise UserError(f"{path}: {member.name!r} is a link; repack with tar --dereference")

"""Reading text, and writing so that a crash leaves either the old content or all of the new."""

import gzip
import hashlib
import io
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs
from filelock import FileLock

from swarmsum.errors import UserError

PARTIAL = ".partial-"
STANDARD_INPUT = Path("-")


def cache_folder(kind: str) -> Path:
    root = os.environ.get("SWARMSUM_CACHE") or platformdirs.user_cache_dir("swarmsum")
    folder = Path(root).absolute() / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def format_of(name: str) -> str:
    """A file's suffix, in lower case and without .gz."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Gzipped if the name says so."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(os.dup(0) if path == STANDARD_INPUT else path, "rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path}: the gzip file is damaged ({error}); get it again") from None


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    try:
        with (
            open_bytes(path) as stream,
            io.TextIOWrapper(stream, "utf-8-sig", newline=newline) as text,
        ):
            yield text
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def partial_path(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f"{PARTIAL}{uuid.uuid4().hex}")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def publish(partial: Path, target: Path) -> None:
    """Gives a finished file or folder its name, once its content is on disk."""
    for file in partial.rglob("*") if partial.is_dir() else [partial]:
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
    if not target.is_dir() or not partial.is_dir():
        partial.replace(target)
        return
    # A rename can't replace a folder.
    previous = target.rename(partial_path(target))
    partial.rename(target)
    remove(previous)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yields a path at which to make a file or folder, which then takes the target's place."""
    partial = partial_path(target)
    try:
        yield partial
        publish(partial, target)
    finally:
        remove(partial)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def made_once(kind: str, name: str, write: Callable[[Path], None]) -> Path:
    """A folder in the cache. Of the processes that want it, one fills it and the rest wait."""
    folder = cache_folder(kind) / name
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with atomic(folder) as partial:
                partial.mkdir()
                write(partial)
    return folder


def remembered(
    kind: str, name: str, compute: Callable[[], Any], holds: Callable[[Any], bool] = lambda _: True
) -> Any:
    """A JSON value in the cache, computed by one process, and again if it no longer `holds`."""
    path = cache_folder(kind) / f"{name}.json"
    with FileLock(f"{path}.lock"):
        if not path.exists() or not holds(json.loads(path.read_bytes())):
            with atomic(path) as partial:
                partial.write_text(json.dumps(compute()))
        return json.loads(path.read_bytes())


def file_digest(path: Path) -> str:
    """Of the content, which is read again only when the file's size or time has changed."""

    def compute() -> str:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:24]

    stat = path.stat()
    name = digest(str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return remembered("digests", name, compute)


def write_json(path: Path, content: Any) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Reads the JSON file that marks a folder as a run or a model."""
    if not path.is_file():
        raise UserError(f"{path.parent} is not a swarmsum {kind}: it has no {path.name}")
    try:
        content = json.loads(path.read_bytes())
        newer = content["format"] > version
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged, or was not written by swarmsum") from None
    if newer:
        raise UserError(
            f"{path}: this {kind} has format {content['format']}, and this swarmsum reads up to "
            f"{version}; upgrade swarmsum"
        )
    return content

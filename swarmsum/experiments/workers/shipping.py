"""Copying a file or folder between two machines that share no file system."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from swarmsum.files import partial_path, publish

Caller = Callable[..., Any]
"""Calls a function with its arguments on one of the machines."""

_CHUNK = 2**25


def here(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def copy(sender: Caller, source: Path, receiver: Caller, target: Path) -> None:
    """The target is whole, or as it was."""
    partial = receiver(partial_path, target)
    for name, size in sender(listing, source).items():
        for offset in range(0, size or 1, _CHUNK):
            receiver(_append, partial / name, sender(_read, source / name, offset))
    receiver(publish, partial, target)


def listing(path: Path) -> dict[Path, int]:
    """Each file's size, by its place in the folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return {file.relative_to(path): file.stat().st_size for file in files if not file.is_dir()}


def _read(path: Path, offset: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(_CHUNK)


def _append(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(content)

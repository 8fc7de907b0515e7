"""What swarmsum raises when the user, not the program, has something to mend."""

import difflib
import importlib.util
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake in a file, a flag or an argument. The message says where, and how to mend it."""


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Puts a file's or key's name before any complaint."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Words a complaint about an unknown name, suggesting the nearest known one."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    if nearest:
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; choose from: {', '.join(names) or '(none)'}"


def some(items: Sequence[str], most: int = 3) -> str:
    more = f"; and {len(items) - most} more" if len(items) > most else ""
    return "; ".join(items[:most]) + more


def missing_extra(feature: str, extra: str) -> UserError:
    return UserError(f"{feature} needs the {extra!r} extra: pip install 'swarmsum[{extra}]'")


def require(module: str, feature: str, extra: str) -> None:
    if not importlib.util.find_spec(module):
        raise missing_extra(feature, extra)

"""One numbered list of the works that sentences from many articles cite."""

import itertools
from collections.abc import Sequence
from urllib.parse import quote

from pydantic import BaseModel

from swarmsum.survey.articles.article import MARK, Work

Piece = tuple[str, list[tuple[int, int]]]
"""Text, and the first and last number of each range that is cited after it."""

_TELLING_TITLE = 25
"""Letters. A shorter title, such as `Dengue`, needs its author and year to name a work."""


class Entry(BaseModel):
    number: int
    text: str
    url: str | None
    title: str
    authors: list[str]
    year: str
    venue: str
    volume: str
    pages: str
    doi: str | None


class Bibliography:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._numbers: dict[str, int] = {}

    def cite(self, text: str, groups: Sequence[Sequence[Work]]) -> list[Piece]:
        """Works are numbered in the order in which they are first cited."""
        ranges = [_ranges(sorted({self._number(work) for work in group})) for group in groups]
        return list(zip(text.split(MARK), [*ranges, []], strict=True))

    def _number(self, work: Work) -> int:
        keys = _keys(work)
        number = next(filter(None, map(self._numbers.get, keys)), len(self.entries) + 1)
        if number > len(self.entries):
            self.entries.append(_entry(number, work))
        elif work.doi and not self.entries[number - 1].doi:
            self.entries[number - 1] = _entry(number, work)
        for key in keys:
            self._numbers.setdefault(key, number)
        return number


def _keys(work: Work) -> list[str]:
    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    name, first = letters(work.title or work.text), "".join(work.authors[:1]).partition(",")[0]
    by_title = name if len(name) >= _TELLING_TITLE else f"{name} {letters(first)}"
    return [*filter(None, [work.doi.lower()]), f"{by_title} {work.year}"]


def _entry(number: int, work: Work) -> Entry:
    who = " ".join(filter(None, [names_text(work.authors, 3), work.year and f"({work.year})"]))
    where = ": ".join(filter(None, [f"{work.venue} {work.volume}".strip(), work.pages]))
    parts = [work.text] if work.text else [who, work.title, where]
    text = " ".join(part + "." * (part[-1] not in ".?!") for part in parts if part)
    fields = work._asdict() | {"authors": list(work.authors), "doi": work.doi or None}
    url = f"https://doi.org/{quote(work.doi)}" if work.doi else None
    text = text or "A reference without details."
    return Entry.model_validate(fields | {"text": text, "number": number, "url": url})


def names_text(authors: Sequence[str], most: int) -> str:
    families = [name.partition(",")[0] for name in authors[:most]]
    return ", ".join(families) + " et al." * (len(authors) > most)


def _ranges(numbers: list[int]) -> list[tuple[int, int]]:
    found = []
    for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        own = [number for _, number in run]
        found += [(own[0], own[-1])] if len(own) > 2 else [(number, number) for number in own]
    return found


def marks_text(ranges: Sequence[tuple[int, int]]) -> str:
    listed = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in ranges)
    return listed and f"[{listed}]"

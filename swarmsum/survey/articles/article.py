"""An article, as far as a survey needs it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

SectionName = Literal["introduction", "related work", "methods", "results", "discussion", "other"]
SECTIONS: tuple[SectionName, ...] = get_args(SectionName)
MARK = "\ue000"
"""Stands in a sentence wherever it cites. No text has it, as it is for private use."""
FORMULA = "[formula]"
"""Stands for one that can't be given as text."""

_MARKS = re.compile(f" ?{MARK}")
_DOI = re.compile(r"\b10\.\d{4,9}/\S+")


class Work(NamedTuple):
    """A publication: an article itself, or one that it cites. What isn't known is empty."""

    title: str = ""
    authors: tuple[str, ...] = ()
    """Each as `Family, Given`, or an organization's name."""
    year: str = ""
    venue: str = ""
    volume: str = ""
    pages: str = ""
    doi: str = ""
    text: str = ""
    """The reference as printed, if it has no title of its own."""


class CitingSentence(NamedTuple):
    text: str
    """With a MARK for each group of citations."""
    cites: list[list[int]]
    """For each mark, places in the article's works."""
    section: SectionName
    paragraph: int
    position: int
    """In its paragraph. Both count from 1."""


@dataclass
class Article:
    id: str
    url: str | None
    work: Work
    works: list[Work]
    sentences: list[CitingSentence] = field(default_factory=list)
    passages: dict[str, list[str]] = field(default_factory=dict)
    """All sentences of the introduction and of related work, without their citations."""


def unmarked(text: str) -> str:
    return _MARKS.sub("", text).strip()


def doi_in(text: str) -> str:
    found = _DOI.search(text)
    return found[0].rstrip(".,;") if found else ""

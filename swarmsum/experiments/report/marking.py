"""A summary's words as copied, novel or repeated."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import regex

from swarmsum.data.text import UNSPACED
from swarmsum.experiments.result import Sample
from swarmsum.metrics.wording import ngrams

_WORD = regex.compile(rf"([{UNSPACED}]|[\w--[{UNSPACED}]]+)", regex.V1)
_RUN = 3
_MOST_WORDS_SHOWN = 1000

Spans = list[tuple[str, str]]
"""Kinds and texts. Unmarked text has the kind ''."""


class Marked(NamedTuple):
    id: str
    source: Spans
    summary: Spans
    reference: Spans


def marked(sample: Sample) -> Marked:
    source, summary, reference = map(_words, (sample.source, sample.summary, sample.reference))
    known, taken = set(source), set(ngrams(summary, _RUN))
    in_source, in_summary = (
        [""] * len(source),
        ["copied" if w in known else "novel" for w in summary],
    )
    for start, run in enumerate(ngrams(source, _RUN)):
        if run in taken:
            in_source[start : start + _RUN] = ["copied"] * _RUN
    first_seen: dict[tuple[str, ...], int] = {}
    for start, run in enumerate(ngrams(summary, _RUN)):
        if first_seen.setdefault(run, start) < start:
            in_summary[start : start + _RUN] = ["repeated"] * _RUN
    return Marked(
        sample.id,
        _spans(sample.source, in_source),
        _spans(sample.summary, in_summary),
        _spans(sample.reference, ["" if word in known else "novel" for word in reference]),
    )


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _spans(text: str, kinds: Sequence[str]) -> Spans:
    """What stands between two words of one kind joins them."""
    gaps = [a if a == b else "" for a, b in itertools.pairwise(["", *kinds, ""])]
    every = [kind for pair in zip(gaps, [*kinds, ""], strict=True) for kind in pair]
    pieces = list(zip(every, _WORD.split(text), strict=False))
    if len(kinds) > _MOST_WORDS_SHOWN:
        pieces[2 * _MOST_WORDS_SHOWN :] = [("", " […]")]
    runs = itertools.groupby(pieces, key=lambda piece: piece[0])
    return [(kind, "".join(part for _, part in run)) for kind, run in runs]

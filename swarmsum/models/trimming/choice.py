"""Choosing the sentences, and their forms, with the highest expected ROUGE."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from swarmsum.metrics.words import words_of
from swarmsum.models.base import Settings, Setup, setting
from swarmsum.models.trimming.cuts import CUTS, Cut, forms_of, is_scrap, mended

Gram = str | tuple[str, str]
Chances = Mapping[Gram, Sequence[float]]
"""For stems and pairs of stems: the chance that the reference has it once, twice and so on."""

_STOPS = tuple(".!?。！？\"'”’)」』")


class ChoiceSettings(Settings):
    cuts: list[Cut] = setting(
        list(CUTS), "decode", "What may be cut from a sentence. With none, sentences stay whole."
    )
    words: int = setting(
        50,
        "decode",
        "The reference's expected length; more gives longer summaries. "
        "Default: from the training summaries.",
        ge=1,
    )
    bigram_weight: float = setting(0.6, "decode", "What a pair of words counts beside one.", ge=0)


def choice_space(setup: Setup) -> dict[str, Any]:
    typical = max(setup.profile.summary_tokens, 2)
    return {
        "words": {"low": round(0.6 * typical), "high": round(1.5 * typical)},
        "bigram_weight": {"low": 0.0, "high": 1.5},
    }


def grams_of(words: Sequence[str]) -> Counter[Gram]:
    return Counter[Gram]([*words, *pairwise(words)])


def chances_from(drafts: Sequence[str]) -> Chances:
    """Takes each draft as one equally likely reference."""
    chances: dict[Gram, list[float]] = {}
    for draft in drafts:
        for gram, count in grams_of(words_of(draft)).items():
            own = chances.setdefault(gram, [])
            own += [0.0] * (count - len(own))
            own[:count] = [chance + 1 / len(drafts) for chance in own[:count]]
    return chances


def choose(sentences: Iterable[str], chances: Chances, settings: ChoiceSettings) -> str:
    """One sentence a line, in the source's order."""
    sentences = [each for each in sentences if words_of(each)]
    # A source that was cut short ends in half a sentence.
    mend = mended if "endings" in settings.cuts else lambda unfinished: None
    whole = [each if each.endswith(_STOPS) else mend(each) for each in sentences]
    sentences = [each for each in whole if each and not is_scrap(each)] or sentences
    forms = [(n, form) for n, s in enumerate(sentences) for form in forms_of(s, settings.cuts)]
    if not forms:
        return ""
    origins, texts = np.array([n for n, _ in forms]), [text for _, text in forms]
    return "\n".join(texts[n] for n in sorted(_climb(Worth(texts, chances, settings), origins)))


class Worth:
    """Expected matches over the sum of both lengths, which is about proportional to ROUGE's F1."""

    def __init__(self, texts: Sequence[str], chances: Chances, settings: ChoiceSettings) -> None:
        columns: dict[Gram, int] = {}
        words = [words_of(text) for text in texts]
        entries = [
            (row, columns.setdefault(gram, len(columns)), count)
            for row, own in enumerate(words)
            for gram, count in grams_of(own).items()
            if gram in chances
        ]
        self._rows, self._columns, self._counts = np.array(entries, int).reshape(-1, 3).T
        most = max((len(chances[gram]) for gram in columns), default=0)
        # [gram, n]: the expected matches from writing it n times.
        self._matches = np.zeros((len(columns), most + 1))
        for gram, column in columns.items():
            self._matches[column, 1 : len(chances[gram]) + 1] = chances[gram]
        self._matches = self._matches.cumsum(axis=1)
        self._matches[[not isinstance(gram, str) for gram in columns]] *= settings.bigram_weight
        self._lengths, self._reference = np.array([*map(len, words)]), settings.words

    def with_each(self, chosen: list[int]) -> tuple[float, np.ndarray]:
        """Of the chosen texts, and of those with each other text added."""
        is_chosen, columns = np.isin(self._rows, chosen), np.arange(len(self._matches))
        counts = np.bincount(self._columns, self._counts * is_chosen, len(columns)).astype(int)
        most = self._matches.shape[1] - 1
        now = self._matches[columns, counts.clip(max=most)]
        then = self._matches[self._columns, (counts[self._columns] + self._counts).clip(max=most)]
        gains = np.bincount(self._rows, then - now[self._columns], len(self._lengths))
        length = self._reference + self._lengths[chosen].sum()
        return now.sum() / length, (now.sum() + gains) / (length + self._lengths)


def _climb(worth: Worth, origins: np.ndarray) -> list[int]:
    """Adds, drops or swaps one text at a time while that helps. No sentence is used twice."""
    chosen: list[int] = []
    best = -1.0
    while True:
        moves = []
        for kept in [chosen, *([n for n in chosen if n != dropped] for dropped in chosen)]:
            alone, added = worth.with_each(kept)
            added[np.isin(origins, origins[kept])] = -1
            moves += [(added.max(), [*kept, int(added.argmax())]), (alone if kept else -1, kept)]
        value, texts = max(moves, key=lambda move: move[0])
        if value <= best + 1e-9:
            return chosen
        best, chosen = value, texts

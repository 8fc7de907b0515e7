"""What ROUGE hides: length, repetition, how much is copied, and what the source doesn't have."""

import re
from collections.abc import Sequence

from swarmsum.data.text import split_sentences
from swarmsum.metrics.measure import Measure
from swarmsum.metrics.words import words_of

NOVEL = ("novel-unigrams", "novel-bigrams", "novel-trigrams")
COPIED = "copied-sentences"
UNSUPPORTED = ("unsupported-names", "unsupported-numbers")

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"(?<![^\W_])\d+(?:,\d{3})*(?:\.\d+)?")
_SENTENCE_END = re.compile(r"""\n|(?<=[.!?:])["'”’]? """)


def length_and_repetition(summaries: Sequence[str]) -> dict[str, Measure]:
    words = [words_of(summary, stemming=False) for summary in summaries]
    trigrams = (ngrams(each, 3) for each in words)
    repeated = [100 * (1 - len(set(each)) / len(each)) if each else 0 for each in trigrams]
    return {"words": Measure.mean([*map(len, words)]), "repeated-trigrams": Measure.mean(repeated)}


def against_sources(summaries: Sequence[str], sources: Sequence[str]) -> dict[str, Measure]:
    """Shares of all the summaries' n-grams, names, numbers or sentences; 0 if they have none."""
    counts: dict[str, list[tuple[int, int]]] = {name: [] for name in NOVEL + UNSUPPORTED}
    copied = Measure.percentage(list(map(_copied_sentences, summaries, sources)))
    for summary, source in zip(summaries, sources, strict=True):
        lines = [words_of(line, stemming=False) for line in summary.split("\n")]
        known = words_of(source, stemming=False)
        pairs: list[tuple[list, set]] = [
            ([gram for line in lines for gram in ngrams(line, size)], set(ngrams(known, size)))
            for size in (1, 2, 3)
        ]
        pairs.append((_names(summary), set(_WORD.findall(source.lower()))))
        pairs.append((_numbers(summary), set(_numbers(source))))
        for found, (written, supported) in zip(counts.values(), pairs, strict=True):
            found.append((sum(each not in supported for each in written), len(written)))
    return {name: Measure.percentage(found) for name, found in counts.items()} | {COPIED: copied}


def _copied_sentences(summary: str, source: str) -> tuple[int, int]:
    """Those with just the letters and digits of one of the source's, and all of them."""

    def bare(text: str) -> str:
        return "".join(words_of(text, stemming=False))

    known = set(map(bare, split_sentences(source)))
    # Once its spacing is tidied, one of the source's sentences may look like two.
    lines = ([x] if bare(x) in known else split_sentences(x) for x in summary.split("\n"))
    own = [found for line in lines for found in map(bare, line) if found]
    return sum(map(known.__contains__, own)), len(own)


def ngrams(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))


def _names(text: str) -> list[str]:
    """Words with a capital that doesn't merely open a sentence."""
    return [
        word.lower()
        for sentence in _SENTENCE_END.split(text)
        for place, word in enumerate(_WORD.findall(sentence))
        if len(word) > 1 and any(map(str.isupper, word if place else word[1:]))
    ]


def _numbers(text: str) -> list[str]:
    return [number.replace(",", "") for number in _NUMBER.findall(text)]

"""ROUGE-1, -2, -L and -Lsum (Lin, 2004), equal to rouge-score's and fast enough for every trial."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from swarmsum.errors import UserError
from swarmsum.metrics.lcs import lcs_length, union_lcs
from swarmsum.metrics.words import Tokenizer, is_mostly_lost, sentences_of

ROUGE_NAMES = ("rouge1", "rouge2", "rougeL", "rougeLsum")


class Score(NamedTuple):
    """One value for each pair, from 0 to 1."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray


def rouge(
    predictions: Sequence[str],
    references: Sequence[str | Sequence[str]],
    *,
    stemming: bool = True,
    tokenizer: Tokenizer = "ascii",
) -> dict[str, Score]:
    """Scores each prediction against its reference, or against the best of a list of them.

    For `rougeLsum`, a line is a sentence. The `ascii` tokenizer is the published one, and keeps
    only a-z and 0-9; `unicode` keeps every script.
    """
    if isinstance(predictions, str) or isinstance(references, str):
        raise UserError("pass lists of texts, as in rouge([prediction], [reference])")
    if len(predictions) != len(references):
        raise UserError(f"{len(predictions)} predictions for {len(references)} references")
    alternatives = [[each] if isinstance(each, str) else each for each in references]
    if not all(map(len, alternatives)):
        raise UserError("every prediction needs at least one reference")
    if tokenizer == "ascii":
        warn_of_lost_text(chain(predictions, *alternatives))

    counts = []
    for prediction, texts in zip(predictions, alternatives, strict=True):
        predicted = sentences_of(prediction, stemming, tokenizer)
        counts += [_count(predicted, sentences_of(text, stemming, tokenizer)) for text in texts]
    hits, predicted_size, reference_size = np.hsplit(np.reshape(counts, (-1, 6)), [4, 5])
    shorter = np.array([0, 1, 0, 0])  # There is one bigram fewer than there are words.
    precision = hits / np.maximum(predicted_size - shorter, 1)
    recall = hits / np.maximum(reference_size - shorter, 1)
    f1 = 2 * precision * recall / np.where(hits > 0, precision + recall, 1)

    sizes = np.array([len(texts) for texts in alternatives], dtype=int)
    pairs, firsts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    scores = {}
    for column, name in enumerate(ROUGE_NAMES):
        best = np.lexsort((-f1[:, column], pairs))[firsts]
        scores[name] = Score(precision[best, column], recall[best, column], f1[best, column])
    return scores


def warn_of_lost_text(texts: Iterable[str]) -> None:
    if lost := sum(map(is_mostly_lost, texts)):
        warnings.warn(
            f"ROUGE's standard tokenizer keeps only a-z and 0-9, so it drops most of {lost} "
            "text(s), and their scores mean little. Choose the unicode tokenizer: --tokenizer "
            "unicode, rouge: {tokenizer: unicode} in a study, or tokenizer='unicode' in Python.",
            stacklevel=3,
        )


def _count(predicted: list[list[str]], reference: list[list[str]]) -> tuple[int, ...]:
    """The hits for each of ROUGE_NAMES, then the two texts' lengths."""
    predicted_words, reference_words = list(chain(*predicted)), list(chain(*reference))
    available = Counter(predicted_words)
    unigrams = shared(available, reference_words)
    bigrams = shared(Counter(pairwise(predicted_words)), pairwise(reference_words))
    whole = lcs_length(reference_words, predicted_words)
    by_sentence = shared(available, chain(*[union_lcs(each, predicted) for each in reference]))
    return unigrams, bigrams, whole, by_sentence, len(predicted_words), len(reference_words)


def shared(available: Counter[Any], items: Iterable[Hashable]) -> int:
    """How many items can be paired off with the available ones."""
    wanted = Counter(filter(available.__contains__, items))
    return sum(map(min, wanted.values(), map(available.__getitem__, wanted)))

"""A system's scores on a set of examples, as results show them."""

from collections.abc import Sequence

import numpy as np

from swarmsum.metrics.overlap import rouge
from swarmsum.metrics.words import Tokenizer, words_of


def example_scores(
    predictions: Sequence[str],
    references: Sequence[Sequence[str]],
    stemming: bool = True,
    tokenizer: Tokenizer = "ascii",
) -> dict[str, np.ndarray]:
    """F1 from 0 to 100, with the length and repetition that ROUGE alone would hide."""
    found = rouge(predictions, references, stemming=stemming, tokenizer=tokenizer)
    scores = {name: 100 * score.f1 for name, score in found.items()}
    scores["rouge-mean"] = (scores["rouge1"] + scores["rouge2"] + scores["rougeLsum"]) / 3
    words = [words_of(prediction, stemming=False) for prediction in predictions]
    scores["words"] = np.array([len(each) for each in words])
    scores["repeated-trigrams"] = np.array([_repeated_trigrams(each) for each in words])
    return scores


def mean_scores(scores: dict[str, np.ndarray]) -> dict[str, float]:
    return {name: float(values.mean()) for name, values in scores.items()}


def _repeated_trigrams(words: list[str]) -> float:
    """The percentage of trigrams that have occurred earlier in the same summary."""
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return 100 * (1 - len(set(trigrams)) / len(trigrams)) if trigrams else 0.0

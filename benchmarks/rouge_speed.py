"""Our ROUGE against rouge-score: the largest difference, and the speed of each from a cold start.

python -m benchmarks.rouge_speed FILE.jsonl.gz --columns pointer-gen-cov reference
"""

import argparse
import gzip
import json
import multiprocessing
import time

import numpy as np

NAMES = ("rouge1", "rouge2", "rougeL", "rougeLsum")


def ours(predictions: list[str], references: list[str], stemming: bool) -> tuple[np.ndarray, float]:
    started = time.perf_counter()
    from swarmsum.metrics import rouge

    scores = rouge(predictions, references, stemming=stemming)
    return np.array([scores[name] for name in NAMES]), time.perf_counter() - started


def theirs(
    predictions: list[str], references: list[str], stemming: bool
) -> tuple[np.ndarray, float]:
    """Its import isn't timed, though ours is."""
    from rouge_score.rouge_scorer import RougeScorer

    started, scorer = time.perf_counter(), RougeScorer(NAMES, use_stemmer=stemming)
    scores = list(map(scorer.score, references, predictions))
    seconds = time.perf_counter() - started
    return np.transpose([[each[name] for name in NAMES] for each in scores], (1, 2, 0)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--columns", nargs=2, default=["prediction", "reference"])
    options = parser.parse_args()
    with gzip.open(options.file, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    texts = [[row[column] for row in rows] for column in options.columns]
    for stemming in True, False:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
            (found, our_seconds), (expected, their_seconds) = (
                fresh.apply(scorer, (*texts, stemming)) for scorer in (ours, theirs)
            )
        print(
            f"stemming={stemming}: {len(rows)} pairs, F1 {(100 * found[:, 2].mean(1)).round(2)}, "
            f"largest difference {np.abs(found - expected).max():.1e}; {our_seconds:.2f} s against "
            f"{their_seconds:.1f} s, {their_seconds / our_seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    main()

"""CitationAS's 12 methods, the top hits and a study's winner, on that study's test articles.

    swarmsum run survey --set data.path=INDEX --out runs/survey
    python -m benchmarks.survey_methods runs/survey

It needs WordNet. The intervals are 95% bootstrap intervals over articles.
"""

import argparse
import itertools
import json
from pathlib import Path

import numpy as np

from swarmsum.data.spec import DataSpec
from swarmsum.experiments.folder import RunFolder
from swarmsum.metrics.scoring import Scoring
from swarmsum.models.base import Context
from swarmsum.survey.model import SurveyModel, TopHits

PAIRS = {"lingo": "word2vec", "suffix-tree": "wordnet", "k-means": "word2vec"}
METRICS = ["rouge1", "rouge2", "rougeLsum"]
DEFAULTS = "lingo, word2vec, mmr, location"


def with_interval(values: np.ndarray, sign: str = "") -> str:
    draws = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{values.mean():{sign}.2f} ({low:{sign}.2f} to {high:{sign}.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    folder = RunFolder(parser.parse_args().run)
    data = DataSpec(**folder.record()["data_spec"])
    examples = list(SurveyModel.dataset(data).splits["test"])
    systems = {"top hits": (TopHits, {})}
    for clusterer, ranking, location in itertools.product(PAIRS, ["tf-idf", "mmr"], [False, True]):
        own = {"clusterer": clusterer, "merging": PAIRS[clusterer], "ranking": ranking}
        name = ", ".join([*own.values(), *["location"] * location])
        systems[name] = SurveyModel, own | {"location": location}
    systems["tuned"] = SurveyModel, json.loads(folder.result.read_bytes())["settings"]

    print(
        f"{len(examples)} articles\n| Method | ROUGE-1 / 2 / Lsum | Mean | Over top hits | Words |"
    )
    means = {}
    for name, (kind, settings) in systems.items():
        model = kind(kind.settings_class(**settings | {"index": data.path}), Context())
        summaries = model.summarize(examples)
        measures = Scoring().measure(summaries, examples, "cpu")
        scores = np.array([measures[metric].each() for metric in METRICS])
        means[name] = scores.mean(axis=0)
        cells = [
            " / ".join(f"{each:.1f}" for each in scores.mean(axis=1)),
            with_interval(means[name]),
            with_interval(means[name] - means["top hits"], "+"),
            f"{np.mean([len(summary.split()) for summary in summaries]):.0f}",
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"tuned over the defaults: {with_interval(means['tuned'] - means[DEFAULTS], '+')}")
    print(
        f"references: {np.mean([len(each.references[0].split()) for each in examples]):.0f} words"
    )


if __name__ == "__main__":
    main()

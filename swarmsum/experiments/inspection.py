"""What a data set holds, and the same examples in the normal form."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from swarmsum.data.dataset import UNSPLIT, Dataset
from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.data.spec import DataSpec
from swarmsum.data.store import Split
from swarmsum.data.text import split_sentences, summary_sentences
from swarmsum.data.writers import check_writable, write_records
from swarmsum.experiments.evaluation import Request, baseline_scores
from swarmsum.metrics.scoring import Scoring, totals
from swarmsum.metrics.wording import against_sources
from swarmsum.metrics.words import words_of
from swarmsum.models.base import Summarizer

SAMPLE = 3000
"""Counts and leaks are of all examples. The rest is of at most so many from each split."""
_VOCABULARY_SIZES = (1000, 4000, 10_000, 50_000)
_PERCENTILES = {"min": 0, "p5": 5, "median": 50, "p95": 95, "max": 100}


def _shown_splits(dataset: Dataset) -> dict[str, Split]:
    """The data's own, or seeded ones if it has none."""
    return dataset.splits if UNSPLIT in dataset.given else dataset.given


def convert(spec: DataSpec, to: Path) -> dict[str, int]:
    """Returns the number of examples in each split."""
    check_writable(to, inputs=[spec.path], suffixes=(".jsonl",))
    splits = _shown_splits(Dataset(spec, summarized=False))

    def rows() -> Iterator[dict[str, Any]]:
        for name, split in splits.items():
            for example in split:
                summary = (
                    example.references
                    if len(example.references) > 1
                    else "".join(example.references)
                )
                row = {
                    "id": example.id,
                    "source": example.source,
                    "summary": summary,
                    "split": name,
                }
                sections = example.sections if len(example.sections) > 1 else {}
                kept = {**sections, **example.columns}.items()
                yield row | {f"original_{key}" if key in row else key: value for key, value in kept}

    write_records(to, rows())
    if any(len(example.references) > 1 for split in splits.values() for example in split):
        warnings.warn(f"read {to} with --set data.summary_lists=references", stacklevel=2)
    return {name: len(split) for name, split in splits.items()}


class Inspection:
    def __init__(self, spec: DataSpec) -> None:
        self._dataset = Dataset(spec, summarized=False)
        self._splits = _shown_splits(self._dataset)
        self._samples = {name: list(split.sample(SAMPLE)) for name, split in self._splits.items()}
        self.lengths = {name: _lengths(sample) for name, sample in self._samples.items()}
        first = next(iter(self._samples.values()))
        self.summary_words = Counter(w for e in first for w in _words(*e.references[:1]))

    def findings(self, scoring: Scoring) -> dict[str, Any]:
        dataset, first = self._dataset, next(iter(self._samples.values()))
        known = Counter(word for e in first for word in _words(e.source, *e.references))
        ranks = {word: rank for rank, (word, _) in enumerate(known.most_common())}
        leaks = dataset.leaks if len(self._splits) > 1 else []
        return {
            "data": Path(dataset.spec.path).name,
            "examples": sum(map(len, self._splits.values())),
            "seeded_splits": UNSPLIT in dataset.given,
            "sections": list(first[0].sections),
            "columns": list(dict.fromkeys(name for example in first for name in example.columns)),
            "left_out": dataset.left_out,
            "splits": {name: self._describe(name, ranks) for name in self._splits},
            "leaks": [leak._asdict() for leak in leaks if leak.split in self._splits],
            "baselines": self._baselines(scoring),
        }

    def _describe(self, name: str, ranks: dict[str, int]) -> dict[str, Any]:
        split, sample = self._splits[name], self._samples[name]
        summarized = [example for example in sample if example.references]
        summaries, sources = [e.references[0] for e in summarized], [e.source for e in summarized]
        places = np.array([ranks.get(word, np.inf) for word in _words(*summaries)])
        return {
            "examples": len(split),
            "without_summary": sum(not example.references for example in split),
            "sampled": len(sample),
            "lengths": {
                kind: dict(
                    zip(
                        _PERCENTILES,
                        np.percentile(values, [*_PERCENTILES.values()]).tolist(),
                        strict=True,
                    )
                )
                for kind, values in self.lengths[name].items()
                if values
            },
            "coverage": {
                str(size): 100 * float(np.mean(places < size))
                for size in _VOCABULARY_SIZES
                if len(places)
            },
            **(totals(against_sources(summaries, sources)) if summarized else {}),
        }

    def _baselines(self, scoring: Scoring) -> dict[str, Any] | None:
        """Not on test data, unless there is no other."""
        for name in "validation", "train", "test":
            if examples := [each for each in self._samples.get(name, ()) if each.references]:
                trained_on = [e for e in self._samples.get("train", ()) if e.references] or examples
                request = Request(self._dataset.spec, name, scoring.ready())
                length = {"sentences": Profile.of(trained_on).summary_sentences}
                scores = baseline_scores(
                    examples, dict.fromkeys(Summarizer.baselines, length), request
                )
                return {"split": name, "systems": scores, "method": request.scoring.model_dump()}
        return None


def _words(*texts: str) -> list[str]:
    return [word for text in texts for word in words_of(text, stemming=False)]


def _lengths(examples: Sequence[Example]) -> dict[str, list[int]]:
    summaries = [example.references[0] for example in examples if example.references]
    return {
        "source words": [len(_words(example.source)) for example in examples],
        "source sentences": [len(split_sentences(example.source)) for example in examples],
        "summary words": [len(_words(summary)) for summary in summaries],
        "summary sentences": [len(summary_sentences(summary)) for summary in summaries],
    }

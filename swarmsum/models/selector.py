"""An extractive summarizer of our own design: the best sentences by a support vector machine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.data.text import tidy_spacing
from swarmsum.metrics.words import words_of
from swarmsum.models.base import Setup, Summarizer, setting
from swarmsum.models.selection.features import FEATURES
from swarmsum.models.selection.scorer import Scorer, ScorerSettings, table_of, training_table
from swarmsum.models.text_settings import TextSettings


class SelectorSettings(ScorerSettings, TextSettings):
    words: int = setting(
        60, "decode", "The length to come near. Default: from the training summaries.", ge=1
    )
    redundancy: float = setting(
        0.1, "decode", "What a sentence loses if all its words are already in the summary.", ge=0
    )


class Selector(Summarizer[SelectorSettings]):
    settings_class = SelectorSettings
    scorer: Scorer

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return {"words": max(round(1.1 * setup.profile.summary_tokens), 1)}

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        typical = setup.profile.summary_tokens
        return {
            "features": {"subset": list(FEATURES), "min_size": 1},
            "svm_cost": {"low": 0.01, "high": 1.0, "log": True},
            "words": {"low": max(round(0.8 * typical), 1), "high": round(1.5 * typical)},
            "redundancy": {"low": 0.0, "high": 0.5},
        }

    def fit(self, train: Split) -> None:
        self.scorer = Scorer.fit(training_table(train, self.settings.preparation()), self.settings)

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        preparation = self.settings.preparation()
        documents = [preparation.source(example) for example in examples]
        if not any(documents):
            return [""] * len(examples)
        scores = self.scorer.scores(table_of(examples, preparation))
        summaries = list(map(self._choose, documents, scores))
        return (
            [each.lower() for each in summaries]
            if "lowercase" in preparation.cleaning
            else summaries
        )

    def _choose(self, sentences: list[str], scores: np.ndarray) -> str:
        words = [words_of(sentence) for sentence in sentences]
        chosen: list[int] = []
        said: set[str] = set()
        remaining, length = list(range(len(sentences))), 0

        def worth(index: int) -> float:
            repeated = sum(word in said for word in words[index]) / max(len(words[index]), 1)
            return scores[index] - self.settings.redundancy * repeated

        while remaining:
            best = max(remaining, key=worth)
            # A sentence is taken if that brings the summary nearer to its length.
            if chosen and length + len(words[best]) / 2 > self.settings.words:
                break
            remaining.remove(best)
            chosen.append(best)
            said.update(words[best])
            length += len(words[best])
        return "\n".join(tidy_spacing(sentences[index]) for index in sorted(chosen))

    def save(self, folder: Path) -> None:
        self.scorer.save(folder)

    def load(self, folder: Path) -> None:
        self.scorer = Scorer.load(folder)

    def parameter_count(self) -> int:
        return self.scorer.size()

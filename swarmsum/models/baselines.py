"""The extractive baselines that every result stands beside."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.data.text import split_sentences, tidy_spacing
from swarmsum.errors import UserError
from swarmsum.metrics.overlap import shared
from swarmsum.metrics.words import words_of
from swarmsum.models.base import Settings, Setup, Summarizer, setting


class BaselineSettings(Settings):
    sentences: int = setting(
        3, "decode", "Sentences to take. Default: the training summaries' median.", ge=1
    )


class Baseline(Summarizer[BaselineSettings]):
    """Picks whole sentences, and learns nothing."""

    settings_class = BaselineSettings

    @abstractmethod
    def pick(self, sentences: list[str], example: Example) -> list[str]: ...

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return {"sentences": setup.profile.summary_sentences}

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        return {"sentences": {"low": 1, "high": 2 * setup.profile.summary_sentences}}

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        picked = (self.pick(split_sentences(example.source), example) for example in examples)
        return ["\n".join(map(tidy_spacing, sentences)) for sentences in picked]

    def fit(self, train: Split) -> None:
        pass

    def save(self, folder: Path) -> None:
        pass

    def load(self, folder: Path) -> None:
        pass


class Lead(Baseline):
    def pick(self, sentences: list[str], example: Example) -> list[str]:
        return sentences[: self.settings.sentences]


class Last(Baseline):
    def pick(self, sentences: list[str], example: Example) -> list[str]:
        return sentences[-self.settings.sentences :]


class Oracle(Baseline):
    """Reads the reference, and greedily adds the sentence that most raises ROUGE-1 and -2."""

    def pick(self, sentences: list[str], example: Example) -> list[str]:
        if not example.references:
            raise UserError(
                "oracle picks sentences by the reference, so it needs data that has one"
            )
        reference = words_of(example.references[0])
        unigrams, bigrams = Counter(reference), Counter(pairwise(reference))
        words = [words_of(sentence) for sentence in sentences]

        def overlap(indices: list[int]) -> float:
            picked = [word for index in indices for word in words[index]]
            total = len(picked) + len(reference)
            first = shared(unigrams, picked) / max(total, 1)
            return first + shared(bigrams, pairwise(picked)) / max(total - 2, 1)

        chosen: list[int] = []
        for _ in range(min(self.settings.sentences, len(sentences))):
            grown = [sorted([*chosen, new]) for new in range(len(sentences)) if new not in chosen]
            best = max(grown, key=overlap)
            if chosen and overlap(best) <= overlap(chosen):
                break
            chosen = best
        return [sentences[index] for index in chosen]

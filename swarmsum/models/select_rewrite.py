"""A pointer-generator whose copying the selector guides: our own design, after Gehrmann et al.'s
bottom-up summarization (2018)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.data.vocabulary import BREAK
from swarmsum.models.base import Setup, setting
from swarmsum.models.neural.batches import Source, uploaded
from swarmsum.models.neural.recurrent import PointerSettings, RecurrentNetwork
from swarmsum.models.neural.summarizer import Scores
from swarmsum.models.recurrent_models import PointerGenerator
from swarmsum.models.selection.features import FEATURES
from swarmsum.models.selection.scorer import Scorer, ScorerSettings, table_of, training_table

_FOLDS = 3
_SCORE_SCALE = 8.0
"""Brings the selector's scores to a spread of about 1."""


class SelectRewriteSettings(ScorerSettings, PointerSettings):
    guidance: float = setting(
        0.3,
        "decode",
        "How strongly a sentence's score draws attention, beyond what was learned.",
        ge=0,
    )


class SentenceScore(nn.Linear):
    def forward(self, source: Source) -> Tensor:  # type: ignore[override]
        assert source.scores is not None
        return super().forward(source.scores[..., None])


class SelectRewrite(PointerGenerator[SelectRewriteSettings]):
    settings_class = SelectRewriteSettings
    scorer: Scorer

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        selection = {"subset": list(FEATURES), "min_size": 1}
        return super().default_space(setup) | {
            "features": selection,
            "guidance": {"low": 0.0, "high": 1.5},
        }

    def build(self, vocabulary_size: int) -> RecurrentNetwork:
        network = super().build(vocabulary_size)
        network.embedding.extras.append(SentenceScore(1, self.settings.embedding_size, bias=False))
        return network

    def guided(self, source: Source, scores: Scores | None) -> Source:
        if not scores:
            return source
        # A source's first token, a break, belongs to no sentence.
        rows = [torch.tensor([0, *(each - each.mean() if len(each) else each)]) for each in scores]
        padded = nn.utils.rnn.pad_sequence(rows, batch_first=True).float()
        by_sentence = uploaded(padded, source.ids.device)
        is_break = source.ids == BREAK
        sentence = (is_break.cumsum(1) - is_break.long()).clamp(max=by_sentence.shape[1] - 1)
        by_token = _SCORE_SCALE * by_sentence.gather(1, sentence)
        # A decoding setting must leave training alone.
        bias = self.settings.guidance * by_token if torch.is_inference_mode_enabled() else None
        return replace(source, scores=by_token, bias=bias)

    def fit(self, train: Split) -> None:
        table = training_table(train, self.settings.preparation())
        self.scorer = Scorer.fit(table, self.settings)
        # Scored by a selector that has seen them, sentences would seem more telling than they are.
        scores, folds = self.scorer.scores(table), np.arange(len(train)) % _FOLDS
        for fold in range(_FOLDS if len(train) >= _FOLDS else 0):
            others = np.flatnonzero(np.repeat(folds != fold, np.diff(table.starts)))
            scores[fold::_FOLDS] = Scorer.fit(table, self.settings, others).scores(table)[
                fold::_FOLDS
            ]
        self.train_on(train, scores)

    def sentence_scores(self, examples: Sequence[Example]) -> Scores | None:
        preparation = self.settings.preparation()
        if not any(map(preparation.source, examples)):
            return None
        return self.scorer.scores(table_of(examples, preparation))

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.scorer.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.scorer = Scorer.load(folder)

    def parameter_count(self) -> int:
        return super().parameter_count() + self.scorer.size()

"""BERTScore (Zhang et al., 2020), by its authors' package: F1, unrescaled, without IDF."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field

from swarmsum.errors import UserError, require
from swarmsum.metrics.measure import Measure
from swarmsum.validation import Section

_PAIRS_AT_ONCE = 256
"""The package keeps every embedding of a call in memory."""


class BertScore(Section):
    model: str = "roberta-large"
    layer: int | None = Field(default=None, ge=0)
    """By default the one that the authors chose for the model."""

    def resolved(self) -> "BertScore":
        require("bert_score", "BERTScore", "bertscore")
        from bert_score.utils import model2layers

        usual = model2layers.get(self.model) or model2layers.get(self.model.rpartition("/")[2])
        if self.layer is None and usual is None:
            raise UserError(f"BERTScore has no usual layer for {self.model!r}; set bertscore.layer")
        return BertScore(model=self.model, layer=usual if self.layer is None else self.layer)


def bertscore(
    predictions: Sequence[str], references: Sequence[Sequence[str]], how: BertScore, device: str
) -> Measure:
    scorer, scores = _scorer(how.resolved(), device), np.zeros(len(predictions))
    texts = [" ".join(text.split()) for text in predictions]
    wanted = [[" ".join(text.split()) for text in each if text.strip()] for each in references]
    # The package crashes on an empty text, which scores zero.
    rows = [row for row in range(len(texts)) if texts[row] and wanted[row]]
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        batch = rows[start : start + _PAIRS_AT_ONCE]
        found = scorer.score(
            [texts[row] for row in batch], [wanted[row] for row in batch], False, 16
        )
        scores[batch] = 100 * found[2].numpy()
    return Measure.mean(scores)


@lru_cache(maxsize=1)
def _scorer(how: BertScore, device: str) -> Any:
    import torch
    import transformers
    from bert_score import BERTScorer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # The Hub's own name, where the package has a short one.
    name = f"FacebookAI/{how.model}" if how.model.startswith("roberta-") else how.model
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        # Loading draws random numbers, which mustn't change a training that is being scored.
        with torch.random.fork_rng(devices=[]):
            scorer = BERTScorer(name, how.layer, device=device)
    except (OSError, ValueError, AssertionError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"BERTScore can't load {how.model!r}: {reason}") from None
    # Some tokenizers state no limit, on which the package overflows.
    if scorer._tokenizer.model_max_length > 10**6:
        scorer._tokenizer.model_max_length = getattr(config, "max_position_embeddings", 514) - 2
    return scorer

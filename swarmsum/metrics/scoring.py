"""Every metric by name, and which of them to compute in what way."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator

from swarmsum.data.example import Example
from swarmsum.errors import UserError, require, unknown
from swarmsum.metrics import translation, wording
from swarmsum.metrics.bertscore import BertScore, bertscore
from swarmsum.metrics.measure import Measure
from swarmsum.metrics.overlap import ROUGE_NAMES, rouge
from swarmsum.metrics.words import Tokenizer
from swarmsum.validation import Section

OF_SOURCES = (*wording.NOVEL, wording.COPIED, *wording.UNSUPPORTED)
HIGHER_IS_BETTER = ("rouge-mean", *ROUGE_NAMES, "meteor", "bleu", "bertscore", *wording.NOVEL)
LOWER_IS_BETTER = ("words", "repeated-trigrams", wording.COPIED, *wording.UNSUPPORTED)
METRICS = HIGHER_IS_BETTER + LOWER_IS_BETTER


def _known(name: str) -> str:
    for metric in METRICS:
        if name.lower() == metric.lower():
            return metric
    raise UserError(unknown("metric", name, METRICS))


Metric = Annotated[str, AfterValidator(_known)]


class Rouge(Section):
    stemming: bool = True
    tokenizer: Tokenizer = "ascii"


class Scoring(Section):
    rouge: Rouge = Rouge()
    metrics: list[Metric] = []
    """Beside ROUGE, length and repetition, which are always computed."""
    bertscore: BertScore = BertScore()

    def including(self, metrics: Iterable[str]) -> "Scoring":
        names = sorted({*self.metrics, *metrics} & {*METRICS}, key=METRICS.index)
        return self.model_copy(update={"metrics": names})

    def ready(self) -> "Scoring":
        """Refuses at once what isn't installed, and fixes BERTScore's layer for the record."""
        if "meteor" in self.metrics:
            translation.check_meteor()
        if "bleu" in self.metrics:
            require("sacrebleu", "BLEU", "metrics")
        if "bertscore" in self.metrics:
            return self.model_copy(update={"bertscore": self.bertscore.resolved()})
        return self

    def measure(
        self, predictions: Sequence[str], examples: Sequence[Example], device: str = "cpu"
    ) -> dict[str, Measure]:
        """Scores and shares run from 0 to 100."""
        references = [example.references or ("",) for example in examples]
        overlap = rouge(predictions, references, **self.rouge.model_dump())
        f1 = {name: 100 * score.f1 for name, score in overlap.items()}
        f1["rouge-mean"] = (f1["rouge1"] + f1["rouge2"] + f1["rougeLsum"]) / 3
        found = {name: Measure.mean(values) for name, values in f1.items()}
        if "meteor" in self.metrics:
            found["meteor"] = translation.meteor(predictions, references)
        if "bleu" in self.metrics:
            found["bleu"] = translation.bleu(predictions, references)
        if "bertscore" in self.metrics:
            found["bertscore"] = bertscore(predictions, references, self.bertscore, device)
        found |= wording.length_and_repetition(predictions)
        if {*self.metrics} & {*OF_SOURCES}:
            found |= wording.against_sources(predictions, [each.source for each in examples])
        return found


def totals(measures: Mapping[str, Measure]) -> dict[str, float]:
    return {name: measure.total() for name, measure in measures.items()}

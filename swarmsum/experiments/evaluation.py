"""Scoring a model on a data set, and anyone's predictions against references."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from swarmsum.data.dataset import UNSPLIT
from swarmsum.data.example import Example
from swarmsum.data.groups import groups_of
from swarmsum.data.spec import DataSpec
from swarmsum.data.summaries import paired, read_predictions, read_references
from swarmsum.data.text import summary_sentences
from swarmsum.data.writers import check_writable, write_records
from swarmsum.errors import UserError
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.trained import Model
from swarmsum.metrics.measure import Measure
from swarmsum.metrics.scoring import OF_SOURCES, Scoring, totals
from swarmsum.metrics.uncertainty import intervals, paired_test
from swarmsum.models.base import Context
from swarmsum.models.devices import resolve_device


@dataclass(frozen=True)
class Request:
    """What to compute, on which examples."""

    data: DataSpec
    split: str | None
    scoring: Scoring
    device: str = "auto"
    by: str | None = None
    """A column, for whose values scores are also given apart."""
    out: Path | None = None
    """Gets each prediction and its scores."""

    def measure(self, summaries: Sequence[str], examples: Sequence[Example]) -> dict[str, Measure]:
        # Choosing a device loads torch, which only BERTScore needs.
        device = resolve_device(self.device) if "bertscore" in self.scoring.metrics else "cpu"
        return self.scoring.measure(summaries, examples, device)


def evaluate(model: Model, request: Request, rival: Model | None = None) -> dict[str, Any]:
    """The model's scores, with the baselines', and a paired test against any rival."""
    if request.out:
        check_writable(request.out, inputs=[request.data.path])
    request = replace(request, scoring=request.scoring.including(OF_SOURCES).ready())
    name, stored = model.examples_in(request.data, request.split)
    examples = list(stored)
    others = rival.summarize_examples(examples) if rival else None
    found = _findings(model.summarize_examples(examples), others, examples, request)
    baselines = baseline_scores(examples, model.baselines, request)
    shown = Path(request.data.path).name if name == UNSPLIT else name
    return found | {"split": shown, "baselines": baselines}


def baseline_scores(
    examples: Sequence[Example], baselines: Mapping[str, Mapping[str, Any]], request: Request
) -> dict[str, Any]:
    found = {}
    for name, settings in baselines.items():
        kind = model_class(name)
        picked = kind(kind.settings_class(**settings), Context()).summarize(examples)
        with warnings.catch_warnings(action="ignore"):
            measures = request.measure(picked, examples)
        found[name] = _described(measures, examples, request.by)
    return found


def score(
    predictions: str,
    request: Request,
    rival: str | None = None,
    columns: tuple[str | None, str | None] = (None, None),
    split_sentences: bool = False,
) -> dict[str, Any]:
    """`columns` name the predictions' and the references' column, where the usual ones don't do."""
    if request.out:
        check_writable(request.out, inputs=[predictions, request.data.path, rival or ""])
    scoring, references = (
        request.scoring.ready(),
        read_references(request.data, request.split, columns[1]),
    )
    predicted, examples = paired(
        read_predictions(predictions, request.split, columns[0]), references
    )
    others = (
        paired(read_predictions(rival, request.split, columns[0]), references)[0] if rival else None
    )
    if any(example.source for example in examples):
        scoring = scoring.including(OF_SOURCES)
    elif needy := sorted({*scoring.metrics} & {*OF_SOURCES}):
        raise UserError(f"{needy[0]} needs the sources; give a data set as the references")
    if not any(example.references for example in examples):
        raise UserError(f"{request.data.path}: it has no summaries to score against")
    if bare := [example.id for example in examples if not example.references]:
        warnings.warn(f"{len(bare)} empty reference(s) score zero, first {bare[0]}", stacklevel=2)
    expected = [text for example in examples for text in example.references]
    if split_sentences:
        predicted, others = _in_lines(predicted), others and _in_lines(others)
        examples = [replace(e, references=tuple(_in_lines(e.references))) for e in examples]
    elif any(_has_sentences_in_one_line(texts) for texts in (predicted, expected)):
        warnings.warn(
            "ROUGE-Lsum takes a line for a sentence, and these summaries have several in one line; "
            "--split-sentences gives the figure that papers report",
            stacklevel=2,
        )
    return _findings(predicted, others, examples, replace(request, scoring=scoring))


def _findings(
    predictions: list[str], others: list[str] | None, examples: list[Example], request: Request
) -> dict[str, Any]:
    measures = request.measure(predictions, examples)
    found = _described(measures, examples, request.by)
    found |= {"distinct": 100 * len(set(predictions)) / len(predictions)}
    found |= {"method": request.scoring.model_dump()}
    if others is not None:
        theirs = request.measure(others, examples)
        found["against"] = _described(theirs, examples, request.by)
        found["paired"] = paired_test(measures, theirs)
    if request.out:
        columns = {
            "id": [example.id for example in examples],
            "summary": predictions,
            "reference": ["".join(example.references[:1]) for example in examples],
            **{name: measure.each().tolist() for name, measure in measures.items()},
        }
        rows = zip(*columns.values(), strict=True)
        write_records(request.out, (dict(zip(columns, row, strict=True)) for row in rows))
    return found


def _described(
    measures: Mapping[str, Measure], examples: Sequence[Example], by: str | None
) -> dict[str, Any]:
    found = _summed(measures)
    if by:
        found["groups"] = {
            value: _summed({name: each.of_rows(rows) for name, each in measures.items()})
            for value, rows in groups_of(examples, by).items()
        }
    return found


def _summed(measures: Mapping[str, Measure]) -> dict[str, Any]:
    examples = len(measures["words"].counts)
    return {**totals(measures), "intervals": intervals(measures), "examples": examples}


def _in_lines(texts: Sequence[str]) -> list[str]:
    return ["\n".join(summary_sentences(text)) for text in texts]


def _has_sentences_in_one_line(texts: list[str]) -> bool:
    several = sum(len(summary_sentences(text)) > 1 for text in texts[:100])
    return 2 * several > len(texts[:100]) and not any("\n" in text for text in texts)

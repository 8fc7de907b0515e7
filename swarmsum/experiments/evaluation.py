"""Scoring a model on a data set, and anyone's predictions against references."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from swarmsum.data.readers import complete_examples, is_split_data, read_examples, split_name
from swarmsum.data.records import check_writable, write_records
from swarmsum.data.summaries import paired, read_summaries
from swarmsum.data.text import summary_sentences
from swarmsum.experiments.registry import BASELINES, model_class
from swarmsum.experiments.study import Rouge
from swarmsum.experiments.trained import Model
from swarmsum.metrics.summary import example_scores, mean_scores
from swarmsum.models.base import Context
from swarmsum.models.baselines import BaselineSettings


def evaluate(
    model: Model, data: str, split: str, sections: list[str], rouge: Rouge, out: Path | None
) -> dict[str, Any]:
    """The model's mean scores, with the baselines'. `out` gets each prediction and its scores."""
    if out:
        check_writable(out, inputs=[data])
    trained_on = model.record["config"]["data"]["sections"]
    examples = list(complete_examples(read_examples(data, split, sections, trained_on)))
    references = [example.references for example in examples]
    predictions = model.summarize_examples(examples)
    scores = example_scores(predictions, references, **rouge.model_dump())
    if out:
        texts = {"summary": predictions, "reference": [each[0] for each in references]}
        _write(out, [example.id for example in examples], texts, scores)
    settings, baselines = BaselineSettings(sentences=model.record["summary_sentences"]), {}
    for name in BASELINES:
        picked = model_class(name)(settings, Context()).summarize(examples)
        with warnings.catch_warnings(action="ignore"):
            baselines[name] = mean_scores(example_scores(picked, references, **rouge.model_dump()))
    return {
        **mean_scores(scores),
        "examples": len(examples),
        "split": split_name(split) if is_split_data(data) else Path(data).name,
        "rouge": rouge.model_dump(),
        "baselines": baselines,
    }


def score(
    predictions: str,
    references: str,
    split: str,
    columns: tuple[str | None, str | None],
    split_sentences: bool,
    rouge: Rouge,
    out: Path | None,
) -> dict[str, Any]:
    """`columns` name the predictions' and the references' column, where the usual ones don't do."""
    if out:
        check_writable(out, inputs=[predictions, references])
    ids, predicted, expected = paired(
        read_summaries(predictions, split, columns[0], "prediction"),
        read_summaries(references, split, columns[1], "reference"),
    )
    if split_sentences:
        predicted, expected = (
            ["\n".join(summary_sentences(text)) for text in texts]
            for texts in (predicted, expected)
        )
    elif any(_has_sentences_in_one_line(texts) for texts in (predicted, expected)):
        warnings.warn(
            "ROUGE-Lsum takes a line for a sentence, and these summaries have several in one line; "
            "--split-sentences gives the figure that papers report",
            stacklevel=2,
        )
    scores = example_scores(predicted, [[text] for text in expected], **rouge.model_dump())
    if out:
        _write(out, ids, {"summary": predicted, "reference": expected}, scores)
    return {**mean_scores(scores), "examples": len(ids), "rouge": rouge.model_dump()}


def _has_sentences_in_one_line(texts: list[str]) -> bool:
    several = sum(len(summary_sentences(text)) > 1 for text in texts[:100])
    return 2 * several > len(texts[:100]) and not any("\n" in text for text in texts)


def _write(
    out: Path, ids: list[str], texts: dict[str, list[str]], scores: dict[str, np.ndarray]
) -> None:
    columns = {"id": ids, **texts, **{name: values.tolist() for name, values in scores.items()}}
    write_records(
        out, (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    )

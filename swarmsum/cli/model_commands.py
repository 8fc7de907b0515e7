"""The commands that use a model, or score summaries."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

if TYPE_CHECKING:
    from swarmsum.experiments.trained import Model

app = typer.Typer()
_NOT_DECODING = ("data", "rouge", "bertscore")


@app.command()
def summarize(
    folder: o.ModelFolder,
    file: Annotated[
        str, Argument(help="Text, a table or a data set. Default: standard input.")
    ] = "-",
    out: o.Out = None,
    lines: Annotated[bool, Option("--lines", help="Each line of text is a document.")] = False,
    split: o.Split = None,
    sections: o.Sections = None,
    overrides: o.Using = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Summarize a file, a data set or standard input."""
    from swarmsum.data.documents import read_documents
    from swarmsum.data.writers import check_writable, write_records

    if out:
        check_writable(out, inputs=[file])
    changes = o.changes_of(overrides, None)
    model = _load(folder, device, changes)
    data = o.data_of(file, changes, sections, model.record["config"]["data"])
    examples = read_documents(data, split, lines, model.sections)
    summaries = model.summarize_examples(examples)
    rows = [
        {"id": each.id, "summary": text} for each, text in zip(examples, summaries, strict=True)
    ]
    if out:
        write_records(out, rows)
        print(f"Wrote {len(rows)} summaries to {out}", file=sys.stderr)
    if as_json:
        o.print_json({"summaries": rows})
    elif not out and lines:
        print(*(summary.replace("\n", " ") for summary in summaries), sep="\n")
    elif not out:
        print(*summaries, sep="\n\n")


@app.command()
def evaluate(
    folder: o.ModelFolder,
    data: Annotated[str, Option(help="A data set's name, folder or file.")],
    split: o.Split = None,
    out: o.Out = None,
    metrics: o.Metrics = None,
    against: Annotated[
        Path | None, Option(metavar="MODEL", help="Test against this model.")
    ] = None,
    by: o.By = None,
    sections: o.Sections = None,
    overrides: o.Using = None,
    stemming: o.Stemming = None,
    tokenizer: o.Tokenizer = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Score a model beside the baselines."""
    from swarmsum.experiments.evaluation import Request, evaluate

    changes = o.changes_of(overrides, None)
    model, rival = _load(folder, device, changes), _load(against, device, {}) if against else None
    config = model.record["config"]
    scoring = o.scoring_of(config, changes, metrics, stemming=stemming, tokenizer=tokenizer)
    spec = o.data_of(data, changes, sections, config["data"])
    _show(evaluate(model, Request(spec, split, scoring, device, by, out), rival), as_json)


@app.command()
def score(
    predictions: Annotated[
        str, Argument(help="A table, text with one summary a line, or a folder with one a file.")
    ],
    references: Annotated[str, Argument(help="The same, or a data set.")],
    split: o.Split = None,
    out: o.Out = None,
    metrics: o.Metrics = None,
    against: Annotated[str | None, Option(help="Test against these other predictions.")] = None,
    by: o.By = None,
    prediction_column: Annotated[str | None, Option(help="Default: prediction or summary.")] = None,
    reference_column: Annotated[str | None, Option(help="Default: reference or summary.")] = None,
    split_sentences: Annotated[
        bool, Option("--split-sentences", help="Find sentences within lines, for ROUGE-Lsum.")
    ] = False,
    overrides: o.Reading = None,
    stemming: o.Stemming = None,
    tokenizer: o.Tokenizer = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Score anyone's predictions."""
    from swarmsum.experiments.evaluation import Request, score

    changes = o.changes_of(overrides, _NOT_DECODING)
    scoring = o.scoring_of({}, changes, metrics, stemming=stemming, tokenizer=tokenizer)
    request = Request(o.data_of(references, changes, None), split, scoring, device, by, out)
    columns = prediction_column, reference_column
    _show(score(predictions, request, against, columns, split_sentences), as_json)


def _load(folder: Path, device: str, changes: dict[str, Any]) -> "Model":
    from swarmsum.experiments.trained import Model

    return Model(folder, device, {k: v for k, v in changes.items() if k not in _NOT_DECODING})


def _show(found: dict[str, Any], as_json: bool) -> None:
    from swarmsum.cli import show
    from swarmsum.experiments.presentation.tables import evaluation_tables

    o.print_json(found) if as_json else show.tables(evaluation_tables(found))

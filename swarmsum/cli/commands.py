"""The commands. Each imports what it needs when it runs, so that --help is quick."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from swarmsum.experiments.study import Rouge
    from swarmsum.experiments.trained import Model

app = typer.Typer(
    help="Tune text summarizers with swarm optimizers. Start with: swarmsum run quickstart",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder from export or train.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a key, as budget.trials=40."),
]
Decoding = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change decoding, as beam_size=1.")
]
Split = Annotated[str, Option(help="Of a data set: train, validation or test.")]
Sections = Annotated[
    list[str] | None,
    Option("--section", help="A column to read; may be repeated. Default: those of training."),
]
Out = Annotated[Path | None, Option(help="Write a row for each example to a .csv or .jsonl file.")]
Stemming = Annotated[bool | None, Option(help="Stem words for ROUGE. Default: yes.")]
Tokenizer = Annotated[str | None, Option(help="ROUGE's: ascii, as published, or unicode.")]


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("swarmsum"))
        raise typer.Exit


@app.command()
def run(
    study: Annotated[str, Argument(help="A study file, or a recipe's name.")],
    out: Annotated[Path | None, Option(help="The run's folder. Default: runs/NAME.")] = None,
    overrides: Overrides = None,
    workers: Annotated[int | None, Option(help="Trials at once. Default: by the cores.")] = None,
    device: Device = "auto",
    start_from: Annotated[
        Path | None, Option("--from", help="Start from an earlier run's trials that fit.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a study. The same command resumes it."""
    from swarmsum.cli import show
    from swarmsum.experiments import driver, status

    out = out or driver.default_folder(study)
    try:
        result = driver.run(
            study,
            out,
            workers=workers,
            device=device,
            overrides=overrides or (),
            start_from=start_from,
        )
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes the run.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        _print_json(result.model_dump())
    else:
        show.ending(status.status(out))
        print(f"\nNext: swarmsum export {shlex.quote(str(out))} --to best")


@app.command()
def status(folder: RunFolder, as_json: AsJson = False) -> None:
    """Show a run's trials, also while it runs."""
    from swarmsum.cli import show
    from swarmsum.experiments.status import status

    (_print_json if as_json else show.status)(status(folder))


@app.command()
def export(
    folder: RunFolder,
    to: Annotated[Path, Option(metavar="MODEL", help="The folder to write.")],
    trial: Annotated[
        int | None, Option(help="This trial instead, such as a point on the Pareto front.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Write a run's winner: config.yaml, weights, vocabulary and a card."""
    from swarmsum.cli import show
    from swarmsum.experiments.export import export

    record = export(folder, to, trial, device)
    _print_json(record) if as_json else show.model(record, to)


@app.command()
def train(
    config: Annotated[str, Argument(help="A configuration or study file, or a recipe's name.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write.")],
    overrides: Overrides = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Train one configuration, without a search."""
    from swarmsum.cli import show
    from swarmsum.experiments.export import train

    record = train(config, out, overrides or (), device)
    _print_json(record) if as_json else show.model(record, out)


@app.command()
def summarize(
    folder: ModelFolder,
    file: Annotated[
        str, Argument(help="Text, a table or a data set. Default: standard input.")
    ] = "-",
    out: Out = None,
    lines: Annotated[bool, Option("--lines", help="Each line of text is a document.")] = False,
    split: Split = "test",
    sections: Sections = None,
    decoding: Decoding = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Summarize a file, a data set or standard input."""
    from swarmsum.data.documents import read_documents
    from swarmsum.data.records import check_writable, write_records

    if out:
        check_writable(out, inputs=[file])
    model = _load(folder, device, decoding)
    trained_on = model.record["config"]["data"]["sections"]
    examples = read_documents(file, split, lines, sections or (), trained_on)
    summaries = model.summarize_examples(examples)
    rows = [
        {"id": each.id, "summary": text} for each, text in zip(examples, summaries, strict=True)
    ]
    if out:
        write_records(out, rows)
        print(f"Wrote {len(rows)} summaries to {out}", file=sys.stderr)
    if as_json:
        _print_json({"summaries": rows})
    elif not out and lines:
        print(*(summary.replace("\n", " ") for summary in summaries), sep="\n")
    elif not out:
        print(*summaries, sep="\n\n")


@app.command()
def evaluate(
    folder: ModelFolder,
    data: Annotated[str, Option(help="A data set's name, a folder of splits or one file.")],
    split: Split = "test",
    out: Out = None,
    sections: Sections = None,
    decoding: Decoding = None,
    stemming: Stemming = None,
    tokenizer: Tokenizer = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Score a model beside the baselines."""
    from swarmsum.cli import show
    from swarmsum.experiments.evaluation import evaluate

    model = _load(folder, device, decoding)
    rouge = _rouge(model.record["config"]["rouge"], stemming=stemming, tokenizer=tokenizer)
    found = evaluate(model, data, split, sections or [], rouge, out)
    (_print_json if as_json else show.evaluation)(found)


@app.command()
def score(
    predictions: Annotated[str, Argument(help="A .jsonl or .csv table, or one summary a line.")],
    references: Annotated[str, Argument(help="The same, or a data set.")],
    split: Split = "test",
    out: Out = None,
    prediction_column: Annotated[str | None, Option(help="Default: prediction or summary.")] = None,
    reference_column: Annotated[str | None, Option(help="Default: reference or summary.")] = None,
    split_sentences: Annotated[
        bool, Option("--split-sentences", help="Find sentences within lines, for ROUGE-Lsum.")
    ] = False,
    stemming: Stemming = None,
    tokenizer: Tokenizer = None,
    as_json: AsJson = False,
) -> None:
    """Score anyone's predictions by ROUGE."""
    from swarmsum.cli import show
    from swarmsum.experiments.evaluation import score

    rouge = _rouge({}, stemming=stemming, tokenizer=tokenizer)
    columns = prediction_column, reference_column
    found = score(predictions, references, split, columns, split_sentences, rouge, out)
    (_print_json if as_json else show.evaluation)(found)


def _load(folder: Path, device: str, overrides: list[str] | None) -> "Model":
    from swarmsum.experiments.study import parse_override
    from swarmsum.experiments.trained import Model

    changes = map(parse_override, overrides or ())
    return Model(folder, device, {".".join(keys).removeprefix("space."): v for keys, v in changes})


def _rouge(usual: dict[str, Any], **flags: Any) -> "Rouge":
    from swarmsum.experiments.study import Rouge, validated

    return validated(
        Rouge, usual | {name: flag for name, flag in flags.items() if flag is not None}
    )


def _print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))

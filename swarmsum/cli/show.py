"""Results as tables in the terminal."""

import shlex
import statistics
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from swarmsum.experiments.card import COLUMNS, rouge_method

_WIDTH_IN_A_PIPE = 240


def status(run: Mapping[str, Any]) -> None:
    several = len(run["objective"]) > 1
    rows = [
        [
            f"{'*' * (trial['number'] in run['front'])}{trial['number']}",
            trial["state"],
            *(trial["values"] or [None] * len(run["objective"])),
            trial["seconds"] and round(trial["seconds"]),
            _settings(trial["params"]),
            trial["cause"] or (trial["from"] and f"from {trial['from']}"),
        ]
        for trial in run["trials"]
    ]
    title = f"Trials of {run['model']} by {run['optimizer']['name']}, on validation data"
    header = ["Trial", "State", *run["objective"], "Seconds", "Settings", "Note"]
    _table(f"{title} (* {'on the Pareto front' if several else 'the best'})", header, rows)
    if run["result"]:
        ending(run)
    else:
        print("\nThere is no winner yet. If the run has stopped, its command resumes it.")


def ending(run: Mapping[str, Any]) -> None:
    result = run["result"]
    if len(run["objective"]) > 1:
        points = ([number, *run["trials"][number]["values"]] for number in run["front"])
        _table("Pareto front on validation data", ["Trial", *run["objective"]], points)
    rows = [
        [
            each["trial"],
            each["search_value"],
            statistics.fmean(values) if values else None,
            len(values),
        ]
        for each in result["finalists"]
        for values in [each["values"]]
    ]
    title = f"Finalists: {result['objective']} on validation data"
    _table(title, ["Trial", "In the search", "Retrained", "Seeds"], rows)
    searched = {
        name: result["settings"].get(name, value)
        for name, value in run["trials"][result["trial"]]["params"].items()
    }
    print(f"\nWinner: trial {result['trial']}, {_settings(searched)}".rstrip(", "))
    _findings(result, run["rouge"])
    if "test" in result["scores"]:
        print(f"\nThis run has scored {result['test_scorings']} model(s) on test data.")


def model(record: Mapping[str, Any], folder: Path) -> None:
    _findings(record, record["config"]["rouge"], with_sample=False)
    if front := record.get("front"):
        title = "Pareto front on validation data; export a point with --trial"
        _table(title, list(front[0]), (each.values() for each in front))
    print(f"\nWrote {folder}. Next: swarmsum summarize {shlex.quote(str(folder))} FILE")


def evaluation(found: Mapping[str, Any]) -> None:
    if "baselines" in found:
        title, systems = found["split"], {"model": found, **found["baselines"]}
    else:
        title, systems = "Predictions", {"predictions": found}
    _scores(f"{title}, {found['examples']} examples", systems, found["rouge"])


def _findings(
    record: Mapping[str, Any], rouge: Mapping[str, Any], with_sample: bool = True
) -> None:
    for split, systems in record["scores"].items():
        _scores(f"{split.capitalize()} split", systems, rouge)
    if with_sample:
        print(f"\nThe first validation example, {record['sample']['id']}")
        for part in "summary", "reference":
            print(f"  {part.capitalize()}:\n{textwrap.indent(record['sample'][part], '    ')}")
    for note in record["notes"]:
        print(f"\nNote: {note}")


def _scores(title: str, systems: Mapping[str, Any], rouge: Mapping[str, Any]) -> None:
    rows = ([name, *(scores[column] for column in COLUMNS)] for name, scores in systems.items())
    _table(f"{title}: {rouge_method(rouge)}", ["System", *COLUMNS.values()], rows)


def _settings(values: Mapping[str, Any]) -> str:
    shown = {n: f"{v:.3g}" if isinstance(v, float) else v for n, v in values.items()}
    return " ".join(f"{name}={value}" for name, value in shown.items())


def _table(title: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # Without markup, brackets in users' text stay as they are.
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    wordy = ("System", "State", "Settings", "Note")
    columns = (
        Column(n, justify="left" if n in wordy else "right", overflow="fold") for n in header
    )
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        cells = ("" if v is None else f"{v:.2f}" if isinstance(v, float) else str(v) for v in row)
        table.add_row(*cells)
    print(f"\n{title}")
    console.print(table)

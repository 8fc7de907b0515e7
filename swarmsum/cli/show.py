"""Results as tables in the terminal."""

import shlex
import statistics
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from swarmsum.experiments.presentation.tables import Table, split_tables, usage_text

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
    _findings(result, run["method"])
    print(f"\nThe run took {usage_text(result['usage'])}.")
    if "test" in result["scores"]:
        print(f"It has scored {result['test_scorings']} model(s) on test data.")


def model(record: Mapping[str, Any], folder: Path) -> None:
    _findings(record, record["config"], with_sample=False)
    if front := record.get("front"):
        title = "Pareto front on validation data; export a point with --trial"
        _table(title, list(front[0]), (each.values() for each in front))
    print(f"\nWrote {folder}. Next: swarmsum summarize {shlex.quote(str(folder))} FILE")


def _findings(
    record: Mapping[str, Any], method: Mapping[str, Any], with_sample: bool = True
) -> None:
    tables(split_tables(record, method))
    if with_sample:
        print(f"\nThe first validation example, {record['sample']['id']}")
        for part in "summary", "reference":
            print(f"  {part.capitalize()}:\n{textwrap.indent(record['sample'][part], '    ')}")
    for note in record["notes"]:
        print(f"\nNote: {note}")


def _settings(values: Mapping[str, Any]) -> str:
    shown = {n: f"{v:.3g}" if isinstance(v, float) else v for n, v in values.items()}
    return " ".join(f"{name}={value}" for name, value in shown.items())


def _table(title: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    tables([Table(title, header, [list(row) for row in rows])])


def tables(contents: Iterable[Table]) -> None:
    # Without markup, brackets in users' text stay as they are.
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    for table in contents:
        cells = table.cells()
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for index, name in enumerate(table.header):
            is_wordy = any(row[index][:1].isalpha() for row in cells)
            grid.add_column(
                _printable(name), justify="left" if is_wordy else "right", overflow="fold"
            )
        for row in cells:
            grid.add_row(*map(_printable, row))
        print(f"\n{_printable(table.title)}")
        console.print(grid)


def _printable(text: str) -> str:
    """A terminal would obey an escape sequence in users' text."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)

"""Results as tables in the terminal."""

import shlex
import statistics
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from swarmsum.escaping import latex_text, markdown_text
from swarmsum.experiments.presentation.tables import (
    Table,
    printable,
    settings_text,
    split_tables,
    usage_text,
)

if TYPE_CHECKING:
    from swarmsum.experiments.grids.comparison import Comparison

_WIDTH_IN_A_PIPE = 240


def status(run: Mapping[str, Any]) -> None:
    if "cells" in run:
        keys = ["folder", "state", "trials", "failed", "value"]
        header = ["Cell", "State", "Trials", "Failed", "Winner on validation"]
        _table("The grid's cells", header, (map(cell.get, keys) for cell in run["cells"]))
        return
    several = len(run["objective"]) > 1
    rows = [
        [
            f"{'*' * (trial['number'] in run['front'])}{trial['number']}",
            trial["state"],
            *(trial["values"] or [None] * len(run["objective"])),
            trial["seconds"] and round(trial["seconds"]),
            settings_text(trial["params"]),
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
    print(f"\nWinner: trial {result['trial']}, {settings_text(searched)}".rstrip(", "))
    _findings(result, run["method"])
    print(f"\nThe run took {usage_text(result['usage'])}.")
    if "test" in result["scores"]:
        print(f"It has scored {result['test_scorings']} model(s) on test data.")


def estimate(found: Mapping[str, Any]) -> None:
    low, high = (max(round(found[f"{end}_seconds"] / 60), 1) for end in ("low", "high"))
    print(f"The study is valid. {found['to_run']} of {found['studies']} cell(s) are still to run.")
    if found["to_run"]:
        minutes = low if low == high else f"{low} to {high}"
        print(f"With {found['workers']} worker(s), expect about {minutes} minute(s) from a start.")


def comparison(found: "Comparison", form: str = "terminal") -> None:
    from swarmsum.data.writers import write_csv
    from swarmsum.experiments.presentation import markup
    from swarmsum.experiments.presentation.comparison import (
        comparison_tables,
        conclusions,
        flat_rows,
    )

    if form == "json":
        print(found.model_dump_json(indent=2))
    elif form == "csv":
        write_csv(sys.stdout, flat_rows(found))
    elif form == "terminal":
        tables(comparison_tables(found))
        print("", *map(printable, conclusions(found)), sep="\n")
    else:
        table, text = {
            "markdown": (markup.markdown, markdown_text),
            "latex": (markup.latex, latex_text),
        }[form]
        parts = [*map(table, comparison_tables(found)), *map(text, conclusions(found))]
        print(printable("\n\n".join(parts)))


def ratings(found: Mapping[str, Any]) -> None:
    from swarmsum.experiments.grids.significance import Estimate
    from swarmsum.experiments.presentation.comparison import estimate_text

    criteria = list(found["agreement"])
    rows = [
        [name, *(estimate_text(own[each] and Estimate(**own[each])) for each in criteria)]
        for name, own in found["systems"].items()
    ]
    title = f"Mean ratings from 1 to 5 by {found['raters']} rater(s); ± half the 95% interval"
    _table(f"{title} over examples", ["System", *map(str.capitalize, criteria)], rows)
    alphas = [[name, "undefined" if a is None else a] for name, a in found["agreement"].items()]
    _table("Agreement: 1 is perfect, 0 is chance", ["Criterion", "Krippendorff's alpha"], alphas)


def model(record: Mapping[str, Any], folder: Path) -> None:
    if "scores" not in record:
        print(f"Wrote {folder}. Next: swarmsum train {shlex.quote(str(folder))} --out MODEL")
        return
    _findings(record, record["config"])
    if front := record.get("front"):
        title = "Pareto front on validation data; export a point with --trial"
        _table(title, list(front[0]), (each.values() for each in front))
    print(f"\nWrote {folder}. Next: swarmsum summarize {shlex.quote(str(folder))} FILE")


def _findings(record: Mapping[str, Any], method: Mapping[str, Any]) -> None:
    tables(split_tables(record, method))
    for sample in record.get("samples", [])[:1]:
        print(f"\nThe first validation example, {printable(sample['id'])}")
        for part in "summary", "reference":
            print(f"  {part.capitalize()}:\n{textwrap.indent(printable(sample[part]), '    ')}")
    for note in record["notes"]:
        print(f"\nNote: {note}")


def topics(found: Mapping[str, Any]) -> None:
    print(f"From {found['sampled']:,} of {found['sentences']:,} citing sentences.")
    rows = ([f"{each['share']:.0%}", ", ".join(each["words"])] for each in found["topics"])
    _table("Topics, by LDA", ["Share", "Words"], rows)
    _table("Commonest phrases", ["Phrase", "Sentences"], (e.values() for e in found["phrases"]))


def diagnosis(found: Mapping[str, Any]) -> None:
    print(", ".join(f"{name} {version}" for name, version in found["versions"].items()))
    print(f"{found['cores']} core(s) and {found['memory_gb']:.1f} GB of memory may be used.")
    devices = (each.values() for each in found["devices"])
    _table("Devices", ["Device", "Name", "GB", "Precision"], devices)
    print(found["gpu_note"] or "", end="\n" * bool(found["gpu_note"]))
    extras = (
        [name, f"pip install 'swarmsum[{name}]'" if missing else "installed"]
        for name, missing in found["missing_by_extra"].items()
    )
    _table("Extras", ["Extra", "State"], extras)
    cache = found["cache"]
    title = f"Caches, in {cache['folder']} with {cache['free_gb']:.1f} GB free"
    _table(title, ["Kind", "MB"], cache["megabytes"].items())
    checks = (
        [
            *map(check.get, ("device", "precision", "model")),
            check["error"] or f"{check['loss_error']:.1e}, {check['update_error']:.1e}",
            "ok" if check["passed"] else "FAILED",
        ]
        for check in found["checks"]
    )
    header = ["Device", "Precision", "Model", "Relative error of loss, update", "Result"]
    _table("One training step, against one CPU thread in fp32", header, checks)


def _table(title: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    tables([Table(title, header, [list(row) for row in rows])])


def tables(contents: Iterable[Table]) -> None:
    # Without markup, brackets in users' text stay as they are.
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    for table in contents:
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name, is_wordy in zip(table.header, table.wordy_columns(), strict=True):
            grid.add_column(
                printable(name), justify="left" if is_wordy else "right", overflow="fold"
            )
        for row in table.cells():
            grid.add_row(*map(printable, row))
        print(f"\n{printable(table.title)}")
        console.print(grid)

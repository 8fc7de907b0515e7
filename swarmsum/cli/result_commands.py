"""The commands that compare and present what runs have found."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

app = typer.Typer()


class Form(StrEnum):
    terminal = "terminal"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"
    json = "json"


@app.command()
def compare(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Grids' or runs' folders.")],
    form: Annotated[Form, Option("--format", case_sensitive=False)] = Form.terminal,
    metric: Annotated[str | None, Option(help="Compare by this. Default: the objective.")] = None,
    as_json: o.AsJson = False,
) -> None:
    """Show the optimizer-by-model table, and whether its differences are real."""
    from swarmsum.cli import show
    from swarmsum.experiments.grids.comparison import compare

    show.comparison(compare(folders, metric), "json" if as_json else form)


@app.command()
def report(
    folder: o.RunFolder,
    plots: Annotated[
        list[str] | None, Option(metavar="svg|pdf", help="Also save each plot in DIR/plots.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write DIR/report.html, one file that works offline. The run may be unfinished."""
    from swarmsum.experiments.report.page import write_report

    page = write_report(folder, [kind.lower() for kind in plots or ()])
    also = f", and its plots in {folder / 'plots'}" * bool(plots)
    o.print_json({"report": str(page)}) if as_json else print(f"Wrote {page}{also}")

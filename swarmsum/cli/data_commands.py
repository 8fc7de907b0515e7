"""The `data` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

app = typer.Typer(help="Get, describe and convert data.", no_args_is_help=True)

Data = Annotated[str, Argument(help="A data set's name, folder, archive or file.")]


@app.command()
def fetch(
    name: Annotated[str, Argument(help="cnn-dailymail, cspubsum or mixsub.")],
    as_json: o.AsJson = False,
) -> None:
    """Download a public data set, which studies can then name."""
    from swarmsum.data.fetch import fetch
    from swarmsum.data.homes import HOMES

    folder = fetch(name)
    if as_json:
        o.print_json({"name": name, "path": str(folder)})
    else:
        print(
            f"{name}, by {HOMES[name].credit}, is in {folder}\nNext: swarmsum data inspect {name}"
        )


@app.command()
def inspect(
    path: Data,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    sections: o.Sections = None,
    overrides: o.Reading = None,
    tokenizer: o.Tokenizer = None,
    as_json: o.AsJson = False,
) -> None:
    """Show counts, lengths, coverage, novelty, leaks and the baselines' scores."""
    from swarmsum.cli import show
    from swarmsum.data.writers import check_writable
    from swarmsum.experiments.inspection import Inspection
    from swarmsum.experiments.presentation.tables import inspection_tables

    if html:
        check_writable(html, suffixes=(".html", ".htm"))
    changes = o.changes_of(overrides, ["data", "rouge"])
    scoring = o.scoring_of({}, changes, None, tokenizer=tokenizer)
    inspection = Inspection(o.data_of(path, changes, sections))
    found = inspection.findings(scoring)
    if html:
        from swarmsum.experiments.presentation.data_page import write_data_page

        write_data_page(html, inspection, found)
        print(f"Wrote {html}", file=sys.stderr)
    o.print_json(found) if as_json else show.tables(inspection_tables(found))


@app.command()
def convert(
    path: Data,
    to: Annotated[Path, Option(metavar="FILE.jsonl", help="The file to write.")],
    sections: o.Sections = None,
    overrides: o.Reading = None,
    as_json: o.AsJson = False,
) -> None:
    """Write the normal form: id, source, summary, split, and any other columns."""
    from swarmsum.experiments.inspection import convert

    counts = convert(o.data_of(path, o.changes_of(overrides, ["data"]), sections), to)
    if as_json:
        o.print_json({"examples": sum(counts.values()), "splits": counts})
    else:
        parts = ", ".join(f"{count} {name}" for name, count in counts.items())
        print(f"Wrote {sum(counts.values())} examples to {to}: {parts}")

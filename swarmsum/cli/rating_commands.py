"""The `rate` commands."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

app = typer.Typer(help="Have people rate summaries blind.", no_args_is_help=True)


@app.command()
def sheets(
    folders: Annotated[list[str], Argument(metavar="MODEL...", help="The models to rate.")],
    data: Annotated[str, Option(help="A data set's name, folder or file.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder for the sheets.")],
    split: o.Split = None,
    examples: Annotated[int, Option(min=1, max=5000, help="How many to draw.")] = 50,
    raters: Annotated[int, Option(min=1, max=100, help="Each gets a sheet.")] = 2,
    seed: Annotated[int, Option(help="Of the draw and the shuffling.")] = 0,
    sections: o.Sections = None,
    overrides: o.Reading = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Write shuffled spreadsheets of outputs and references, with the systems hidden."""
    from swarmsum.experiments.rating.sheets import KEY, write_sheets
    from swarmsum.experiments.trained import load

    models = {folder: load(folder, device=device) for folder in folders}
    trained = models[folders[0]].record["config"]["data"]
    # Each model reads its own sections.
    spec = o.data_of(data, o.changes_of(overrides, ["data"]), sections, trained | {"sections": []})
    found = write_sheets(models, spec, split, out, examples, raters, seed)
    if as_json:
        o.print_json(found)
        return
    print(
        f"Wrote {raters} sheet(s) of {found['items']} summaries. Keep {out / KEY} from the raters."
    )
    print(f"When they are filled: swarmsum rate results {shlex.quote(str(out))}")


@app.command()
def results(
    folder: Annotated[Path, Argument(help="The folder that `rate sheets` wrote.")],
    files: Annotated[
        list[Path] | None, Argument(help="One for each rater. Default: the folder's sheets.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Read the filled sheets, and show the means and the raters' agreement."""
    from swarmsum.cli import show
    from swarmsum.experiments.rating.ratings import read_ratings

    (o.print_json if as_json else show.ratings)(read_ratings(folder, files or ()))

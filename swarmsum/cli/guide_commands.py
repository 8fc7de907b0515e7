"""The commands that help to write a study."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

app = typer.Typer()


@app.command()
def init(
    data: Annotated[str, Argument(help="A data set's name, folder, archive or file.")] = "aclsum",
    to: Annotated[Path, Option(metavar="FILE", help="The file to write.")] = Path("study.yaml"),
    model: Annotated[str, Option(help="See swarmsum list.")] = "pointer-generator",
    sections: o.Sections = None,
    overrides: o.Reading = None,
) -> None:
    """Write a commented study file for your data."""
    from swarmsum.experiments.starter import write_starter

    write_starter(o.data_of(data, o.changes_of(overrides, ["data"]), sections), model, to)
    print(f"Wrote {to}. Next: swarmsum run {shlex.quote(str(to))} --dry-run")


@app.command("list")
def list_(
    what: Annotated[
        str | None, Argument(help="models, optimizers, recipes; or a model, for its settings.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Show the models, optimizers and recipes, or one model's settings."""
    from swarmsum.cli import show
    from swarmsum.errors import UserError, unknown
    from swarmsum.experiments.catalog import catalog, settings_of
    from swarmsum.experiments.presentation.tables import Table, setting_row

    known = catalog()
    if what is None or what in known:
        found = {kind: names for kind, names in known.items() if what in (None, kind)}
        tables = [Table(k.capitalize(), ["Name", "Is"], [*v.items()]) for k, v in found.items()]
        o.print_json(found) if as_json else show.tables(tables)
    elif what in known["models"] or ":" in what:
        settings = settings_of(what)
        rows = [setting_row(name, setting) for name, setting in settings.items()]
        table = Table(f"Settings of {what}", ["Setting", "Default", "Stage", "Meaning"], rows)
        o.print_json({"settings": settings}) if as_json else show.tables([table])
    else:
        raise UserError(unknown("list or model", what, [*known, *known["models"]]))


@app.command()
def schema() -> None:
    """Print the study file's JSON Schema, for editors."""
    from swarmsum.experiments.schema import study_schema

    o.print_json(study_schema())


@app.command()
def doctor(as_json: o.AsJson = False) -> None:
    """Show devices, extras and caches, and check a training step on each device."""
    from swarmsum.cli import show
    from swarmsum.experiments.doctor import examine

    found = examine()
    o.print_json(found) if as_json else show.diagnosis(found)
    if not all(check["passed"] for check in found["checks"]):
        raise typer.Exit(1)

"""The commands that run a study, and make a model of it."""

import os
import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarmsum.cli import options as o

app = typer.Typer()
_HOW_TO_GO_ON = "once this is mended, the same command resumes the run"


@app.command()
def run(
    study: Annotated[
        str, Argument(help="A study file, or a recipe's name.", autocompletion=o.recipe_names)
    ],
    out: Annotated[Path | None, Option(help="The run's folder. Default: runs/NAME.")] = None,
    overrides: o.Overrides = None,
    workers: Annotated[int | None, Option(help="Trials at once. Default: what fits.")] = None,
    device: o.Device = "auto",
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the trials on this running Ray cluster.")
    ] = None,
    cpus_per_trial: Annotated[int | None, Option(help="The cores for each trial.")] = None,
    gpus_per_trial: Annotated[
        float | None, Option(help="Each trial's share of a GPU, such as 0.25.")
    ] = None,
    storage: Annotated[
        str | None,
        Option(metavar="URL", help="Also write every trial to this PostgreSQL database."),
    ] = None,
    repeatable: Annotated[
        bool, Option("--repeatable", help="Make the results independent of timing.")
    ] = False,
    start_from: Annotated[
        Path | None, Option("--from", help="Start from an earlier run's trials that fit.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only check the study, and estimate its time.")
    ] = False,
    as_json: o.AsJson = False,
) -> None:
    """Run a study or a grid. The same command resumes it."""
    from swarmsum.cli import show
    from swarmsum.experiments import driver, estimate, status
    from swarmsum.experiments.faults import disk_error
    from swarmsum.experiments.result import Result
    from swarmsum.experiments.workers.crew import Placement

    out = out or driver.default_folder(study)
    overrides = ["repeatable=true"] * repeatable + (overrides or [])
    placement = Placement(workers, device, ray, cpus_per_trial, gpus_per_trial)
    if dry_run:
        found = estimate.dry_run(study, out, placement, overrides)
        o.print_json(found) if as_json else show.estimate(found)
        return
    try:
        with redirect_stdout(sys.stderr):  # Ray prints its news.
            result = driver.run(
                study,
                out,
                overrides=overrides,
                start_from=start_from,
                storage=storage,
                **asdict(placement),
            )
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes the run.", file=sys.stderr)
        raise typer.Exit(130) from None
    except Exception as error:
        if number := disk_error(error):
            place = getattr(error, "filename", None) or f"{out}, or the cache"
            cause = f"{place}: {os.strerror(number)}"
        elif isinstance(error, ConnectionError):
            cause = str(error).rstrip(".")
        else:
            raise
        raise OSError(f"{cause}. No finished trial is lost; {_HOW_TO_GO_ON}") from None
    if as_json:
        o.print_json(result.model_dump())
        return
    show.ending(status.status(out)) if isinstance(result, Result) else show.comparison(result)
    name = shlex.quote(str(out))
    print(f"\nFor plots: swarmsum report {name}\nNext: swarmsum export {name} --to best")


@app.command()
def status(folder: o.RunFolder, as_json: o.AsJson = False) -> None:
    """Show a run's trials or a grid's cells, also while it runs."""
    from swarmsum.cli import show
    from swarmsum.experiments.status import status

    (o.print_json if as_json else show.status)(status(folder))


@app.command()
def export(
    folder: o.RunFolder,
    to: Annotated[
        Path,
        Option(metavar="MODEL", help="A folder; or FILE.yaml or .json, for the settings alone."),
    ],
    trial: Annotated[
        int | None, Option(help="This trial instead, such as a point on the Pareto front.")
    ] = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Write a run's or grid's winner: config.yaml, weights, vocabulary and a card."""
    from swarmsum.cli import show
    from swarmsum.experiments.export import export

    record = export(folder, to, trial, device)
    o.print_json(record) if as_json else show.model(record, to)


@app.command()
def train(
    config: Annotated[
        str,
        Argument(
            help="A configuration or study file, or a recipe's name.", autocompletion=o.recipe_names
        ),
    ],
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write.")],
    overrides: o.Overrides = None,
    device: o.Device = "auto",
    as_json: o.AsJson = False,
) -> None:
    """Train one configuration, without a search."""
    from swarmsum.cli import show
    from swarmsum.experiments.export import train

    record = train(config, out, overrides or (), device)
    o.print_json(record) if as_json else show.model(record, out)

"""All the commands. Each imports what it needs when it runs, so that --help is quick."""

from typing import Annotated

import typer

from swarmsum.cli import (
    data_commands,
    guide_commands,
    model_commands,
    rating_commands,
    result_commands,
    study_commands,
    survey_commands,
)

app = typer.Typer(
    help="Tune text summarizers with swarm optimizers. Start with: swarmsum run quickstart",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(study_commands.app)
app.add_typer(result_commands.app)
app.add_typer(model_commands.app)
app.add_typer(guide_commands.app)
app.add_typer(data_commands.app, name="data")
app.add_typer(rating_commands.app, name="rate")
app.add_typer(survey_commands.app, name="survey")


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("swarmsum"))
        raise typer.Exit

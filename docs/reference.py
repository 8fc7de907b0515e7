"""Writes the reference pages from the code's own declarations: python docs/reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from swarmsum.cli.app import app
from swarmsum.experiments.catalog import catalog, settings_of
from swarmsum.experiments.presentation.tables import setting_row
from swarmsum.experiments.registry import MODELS

WRITTEN = "`python docs/reference.py` writes this page from the code."


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def head(*names: str) -> list[str]:
    return [row(*names), row(*["---"] * len(names))]


def settings() -> list[str]:
    owners: dict[str, list[str]] = {}
    for model in MODELS:
        for name, setting in settings_of(model).items():
            owners.setdefault(row(*setting_row(name, setting, quote="`")), []).append(model)
    lines = ["# Settings", "", f"What a study's `space` can fix or search. {WRITTEN}"]
    for models in dict.fromkeys(map(tuple, owners.values())):
        lines += [
            "",
            f"## {', '.join(models)}",
            "",
            *head("Setting", "Default", "Stage", "Meaning"),
        ]
        lines += [line for line, own in owners.items() if tuple(own) == models]
    return lines


def recipes() -> list[str]:
    return [
        "# Recipes",
        "",
        "A recipe's name stands for a study file, in `run` and in `train`. Get its data with",
        "`swarmsum data fetch NAME`, or name a copy with `--set data.path=FOLDER`.",
        "The `paper-` recipes have run only [for two steps](speed.md#the-papers-sizes).",
        WRITTEN,
        "",
        *head("Recipe", "Is"),
        *(row(f"`{name}`", about) for name, about in catalog()["recipes"].items()),
    ]


def commands() -> list[str]:
    lines = ["# Commands", "", f"`--help` after any command also gives the defaults. {WRITTEN}", ""]
    lines += head("Command", "Does", "Flags")
    for name, command in leaves(get_command(app)):
        flags = [each for each in command.params if each.param_type_name == "option"]
        words = [(p.metavar or p.name).upper() for p in command.params if p not in flags]
        listed = " ".join(f"`{each}`" for flag in flags for each in flag.opts + flag.secondary_opts)
        lines.append(row(f"`{' '.join([*name, *words])}`", command.help, listed))
    return lines


def leaves(group: Any, name: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for own, command in group.commands.items():
        is_group = hasattr(command, "commands")
        yield from leaves(command, (*name, own)) if is_group else [((*name, own), command)]


def pages() -> dict[Path, str]:
    return {
        Path(__file__).with_name(f"{page.__name__}.md"): "\n".join(page()) + "\n"
        for page in (settings, recipes, commands)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")

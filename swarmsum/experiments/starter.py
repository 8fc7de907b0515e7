"""A commented study file for the user's own data."""

import os
import textwrap
from pathlib import Path
from typing import Any

from swarmsum.data.origin import is_named
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError
from swarmsum.experiments.catalog import settings_of
from swarmsum.experiments.plan import DEFAULT_TRIALS, Plan
from swarmsum.experiments.study import read_study
from swarmsum.experiments.yaml_text import to_yaml
from swarmsum.files import atomic
from swarmsum.metrics.words import is_mostly_lost
from swarmsum.models.base import Setup

_LARGE = 2000
"""Training examples, beyond which a search on a CPU is better off with a sample."""

_TEXT = """\
# {sizes} examples. A summary has about {sentences} sentence(s).
{data}
# `swarmsum list` shows the models and optimizers. A list in any of the next three makes a grid.
{model}optimizer: pso
seed: 0

# The mean F1 of ROUGE-1, -2 and -Lsum on validation data. A list gives a Pareto front.
objective: rouge-mean
{unicode}# Or {{minutes: 30}}. `swarmsum run --dry-run` estimates the time.
budget: {{trials: {trials}}}
# The search can train on a sample. The finalists are retrained on everything.
{sample}search: {{train_examples: {large}}}

# What is searched on a CPU unless you change it here. A single value is fixed.
# `swarmsum list` with the model's name shows all of its settings.
space:
{wording}{space}"""
_WORDING = "  wording: source  # Whole sentences. With `free`, a small model splices broken ones.\n"


def write_starter(data: DataSpec, model: str, path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} exists, and would be lost; choose another name with --to")
    given = data.model_dump(exclude_defaults=True)
    plan = Plan(read_study({"data": given, "model": model}), "init", ("train", "validation"))
    if not is_named(data.path, Path()):
        relative = os.path.relpath(plan.study.data.path, path.resolve().parent)
        given["path"] = os.path.abspath(data.path) if relative.startswith("..") else relative
    is_lost = any(is_mostly_lost(each.references[0]) for each in plan.splits["train"][:100])
    fixed = {"wording": "source"} if "copying" in settings_of(model) else {}
    text = _TEXT.format(
        sizes=", ".join(f"{len(split):,} {name}" for name, split in plan.splits.items()),
        sentences=plan.profile.summary_sentences,
        data=to_yaml({"data": given | {"sections": plan.sections}}),
        model=to_yaml({"model": model}),
        unicode="# The usual one drops other scripts.\nrouge: {tokenizer: unicode}\n" * is_lost,
        trials=DEFAULT_TRIALS,
        sample="# " * (len(plan.splits["train"]) <= _LARGE),
        large=_LARGE,
        wording=_WORDING * bool(fixed),
        space=_space(plan.model.default_space(Setup(plan.profile, fixed, gpu=False)), model),
    )
    with atomic(path) as partial:
        partial.write_text(text, "utf-8")


def _space(space: dict[str, Any], model: str) -> str:
    settings, lines = settings_of(model), []
    for name, spec in space.items():
        entry = to_yaml({name: spec}, inline=True).strip()[1:-1]
        lines.append(f"{entry}  # {settings[name]['description']}".rstrip(" #"))
    return textwrap.indent("".join(f"{line}\n" for line in lines), "  # ")

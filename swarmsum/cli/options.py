"""The arguments that several commands share, and what they stand for."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from swarmsum.data.spec import DataSpec
    from swarmsum.metrics.scoring import Scoring

RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder from export or train.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Split = Annotated[
    str | None, Option(help="train, validation or test. Default: test, or the data's only one.")
]
Sections = Annotated[
    list[str] | None, Option("--section", help="A column to read as the source; may be repeated.")
]
Out = Annotated[Path | None, Option(help="Write a row for each example to a .csv or .jsonl file.")]
Stemming = Annotated[bool | None, Option(help="Stem words for ROUGE. Default: yes.")]
Tokenizer = Annotated[str | None, Option(help="ROUGE's: ascii, as published, or unicode.")]
Metrics = Annotated[
    list[str] | None, Option("--metric", help="Also meteor, bleu or bertscore; may be repeated.")
]
By = Annotated[str | None, Option(metavar="COLUMN", help="Also score each of a column's values.")]


def recipe_names(incomplete: str) -> list[str]:
    recipes = Path(__file__).parents[1].glob("experiments/recipes/*.yaml")
    return sorted(path.stem for path in recipes if path.stem.startswith(incomplete))


def _overrides(example: str) -> Any:
    return Option("--set", metavar="KEY=VALUE", help=f"Change a setting, as {example}.")


Overrides = Annotated[list[str] | None, _overrides("budget.trials=40")]
Reading = Annotated[list[str] | None, _overrides("data.columns.source=body")]
Using = Annotated[list[str] | None, _overrides("beam_size=1 or data.columns.source=body")]


def changes_of(overrides: Sequence[str] | None, allowed: Sequence[str] | None) -> dict[str, Any]:
    """By their first key, which must be one of `allowed` unless that is None."""
    from swarmsum.errors import UserError, unknown
    from swarmsum.experiments.study import apply_override

    changes: dict[str, Any] = {}
    for override in overrides or ():
        apply_override(override.removeprefix("space."), changes)
    for key, value in changes.items():
        if allowed is not None and key not in allowed:
            raise UserError(f"--set: {unknown('key', key, allowed)}")
        if key in ("data", "rouge", "bertscore") and not isinstance(value, dict):
            raise UserError(f"--set {key}: write --set {key}.KEY=VALUE")
    return changes


def data_of(
    path: str, changes: Mapping[str, Any], sections: Sequence[str] | None, trained: Any = None
) -> "DataSpec":
    """`trained` is a model's data section, which also says how to read the same data again."""
    from swarmsum.data.spec import DataSpec
    from swarmsum.validation import validated

    usual = {key: trained[key] for key in ["holdout"] if key in (trained or {})}
    if trained and Path(path).resolve() == Path(trained["path"]).resolve():
        usual = trained
    given = changes.get("data", {}) | ({"sections": list(sections)} if sections else {})
    return validated(DataSpec, usual | given | {"path": path}, "data")


def scoring_of(
    usual: Mapping[str, Any],
    changes: Mapping[str, Any],
    metrics: Sequence[str] | None,
    **rouge: Any,
) -> "Scoring":
    from swarmsum.metrics.scoring import Scoring
    from swarmsum.validation import validated

    flags = {name: flag for name, flag in rouge.items() if flag is not None}
    content = {
        "rouge": usual.get("rouge", {}) | changes.get("rouge", {}) | flags,
        "metrics": [name.strip() for each in metrics or () for name in each.split(",")],
        "bertscore": changes.get("bertscore") or usual.get("bertscore", {}),
    }
    return validated(Scoring, content)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2))

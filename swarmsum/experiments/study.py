"""The study file: its keys, and reading one from a path or a recipe's name."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from swarmsum.data.origin import is_named
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError, placed, unknown
from swarmsum.experiments.faults import Faults
from swarmsum.experiments.objective import TIMED_COSTS, Objective
from swarmsum.experiments.registry import address_of
from swarmsum.experiments.yaml_text import MAX_CHARACTERS, parse_yaml
from swarmsum.files import open_text
from swarmsum.metrics.energy import Energy
from swarmsum.metrics.scoring import Scoring
from swarmsum.validation import Section, validated

RECIPES = Path(__file__).with_name("recipes")
NO_SEARCH = "none"
_WIDEST_WINDOW = 10_000
GRID_KEYS = ("variants", "folds")
# `data: aclsum` is short for `data: {path: aclsum}`.
_SHORTHANDS = {"data": "path", "optimizer": "name"}
# Each is a path if there is such a file or folder, and otherwise a name.
PATH_SETTINGS = ("vectors", "encoder", "entity_model", "checkpoint", "index")

StudySource = str | os.PathLike[str] | Mapping[str, Any]


class Optimizer(Section):
    model_config = ConfigDict(extra="allow")
    name: str = "pso"

    @property
    def label(self) -> str:
        settings = sorted((self.model_extra or {}).items())
        return " ".join([self.name, *(f"{key}={value}" for key, value in settings)])


class Budget(Section):
    trials: int | None = Field(default=None, ge=1)
    minutes: float | None = Field(default=None, gt=0)


class Search(Section):
    train_examples: int | None = Field(default=None, ge=1)
    validation_examples: int | None = Field(default=500, ge=1)
    early_stopping: bool = True
    halving_factor: int = Field(default=3, ge=2, le=10)
    decode_only_every: int = Field(default=4, ge=0)
    finalists: int = Field(default=3, ge=1)
    fresh_seeds: int = Field(default=2, ge=0, le=100)


class Study(Scoring):
    data: DataSpec
    model: str
    optimizer: Optimizer = Optimizer()
    seed: int = Field(default=0, ge=0, lt=2**32)
    objective: list[str] = Field(default=["rouge-mean"], min_length=1)
    by: str | None = None
    budget: Budget = Budget()
    space: dict[str, Any] = {}
    constraints: list[str] = []
    search: Search = Search()
    energy: Energy = Energy()
    threads: int | None = Field(default=None, ge=1, le=1024)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    repeatable: bool | int = False
    faults: Faults = Faults()

    @field_validator("metrics", "constraints", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("objective", mode="before")
    @classmethod
    def _named_objectives(cls, value: Any) -> list[str]:
        given = value if isinstance(value, list) else [value]
        return list(dict.fromkeys(Objective(each).name for each in given))

    @field_validator("model")
    @classmethod
    def _known_model(cls, name: str) -> str:
        address_of(name)
        return name

    @field_validator("repeatable", mode="before")
    @classmethod
    def _a_switch_or_a_window(cls, value: Any) -> Any:
        if not isinstance(value, int) or not 0 <= value <= _WIDEST_WINDOW:
            raise UserError(f"write true, or how many trials may run at once; not {value!r:.80}")
        return value

    @model_validator(mode="after")
    def _repeats_without_a_clock(self) -> "Study":
        timed = [name for each in self.objective for name in Objective(each).weights]
        timed = [name for name in timed if name in TIMED_COSTS]
        if self.repeatable and (timed or self.budget.minutes):
            cause = f"the objective {timed[0]}" if timed else "budget.minutes"
            raise UserError(f"repeatable: {cause} depends on timing; leave one of them out")
        return self

    @model_validator(mode="before")
    @classmethod
    def _trains_once_without_a_search(cls, content: Any) -> Any:
        search, optimizer = content.get("search", {}), content.get("optimizer")
        if isinstance(search, dict) and isinstance(optimizer, dict):
            once = {"fresh_seeds": 0} if optimizer.get("name") == NO_SEARCH else {}
            return content | {"search": once | search}
        return content


def name_of(source: StudySource) -> str:
    return "study" if isinstance(source, Mapping) else os.fspath(source)


def recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}


def is_grid(content: Mapping[str, Any]) -> bool:
    lists = any(isinstance(content.get(key), list) for key in ("model", "optimizer", "seed"))
    return lists or isinstance(content.get("model"), dict) or bool(content.keys() & GRID_KEYS)


def read_study(source: StudySource, overrides: Sequence[str] = ()) -> Study:
    content = read_content(source, overrides)
    with placed(name_of(source)):
        if is_grid(content):
            raise UserError("this is a grid, which only `run` takes; give one model and seed")
        return study_of(content)


def study_of(content: Mapping[str, Any]) -> Study:
    return validated(Study, content, elsewhere=GRID_KEYS)


def read_content(source: StudySource, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """`overrides` are `a.b=VALUE`. Paths in them start at the working folder."""
    origin = name_of(source)
    if isinstance(source, Mapping):
        content, start = copy.deepcopy(dict(source)), Path()
    else:
        path = _locate(origin)
        with open_text(path) as stream:
            content = parse_yaml(stream.read(MAX_CHARACTERS + 1), origin)
        start = Path() if path.parent == RECIPES else path.parent
    if not isinstance(content, dict):
        raise UserError(f"{origin}: a study has lines such as `data: aclsum` and `model: lead`")
    content = {key: value for key, value in content.items() if value is not None}
    _spell_out(content, start)
    for override in overrides:
        apply_override(override, content)
        _spell_out(content, Path())
    return content


def parse_override(override: str) -> tuple[list[str], Any]:
    key, equals, text = override.partition("=")
    keys = key.strip().split(".")
    if not equals or not all(keys):
        raise UserError(f"--set {override}: write KEY=VALUE, as in --set budget.trials=40")
    # A path or a column's name is text, whatever it holds.
    is_path = keys == ["data", "path"] or (keys == ["data"] and not text.startswith("{"))
    is_name = (
        len(keys) > 1 and keys[-2] in ("columns", "splits") and not text.startswith(("'", '"'))
    )
    return keys, text if is_path or is_name else parse_yaml(text, f"--set {key}")


def _locate(name: str) -> Path:
    if name in recipes() and not Path(name).is_file():
        return recipes()[name]
    if Path(name, "config.yaml").is_file():
        return Path(name, "config.yaml")
    if not Path(name).is_file():
        raise UserError(f"{name}: no such file, and {unknown('recipe', name, recipes())}")
    return Path(name)


def _spell_out(content: dict[str, Any], start: Path) -> None:
    for key, inner in _SHORTHANDS.items():
        if isinstance(content.get(key), str | os.PathLike):
            content[key] = {inner: content[key]}
    data = content.get("data")
    path = data.get("path") if isinstance(data, dict) else None
    if isinstance(path, str | os.PathLike) and path and not is_named(os.fspath(path), start):
        content["data"]["path"] = os.path.abspath(start / Path(path).expanduser())
    models, variants = content.get("model"), content.get("variants")
    owners = [content, *(models if isinstance(models, list) else [models])]
    for owner in [*owners, *(variants.values() if isinstance(variants, dict) else ())]:
        space = owner.get("space") if isinstance(owner, dict) else None
        for name in space.keys() & PATH_SETTINGS if isinstance(space, dict) else ():
            owner["space"][name] = _located(owner["space"][name], start)


def _located(value: Any, start: Path) -> Any:
    if isinstance(value, list):
        return [_located(each, start) for each in value]
    path = start / Path(value).expanduser() if isinstance(value, str | os.PathLike) else None
    return os.path.abspath(path) if path and os.path.exists(path) else value


def apply_override(override: str, content: dict[str, Any]) -> None:
    (*parents, last), value = parse_override(override)
    for key in parents:
        if isinstance(content.get(key), list) and key in ("model", "optimizer"):
            raise UserError(f"--set {override}: {key} is a list; set all of it, as {key}=[...]")
        if not isinstance(content.get(key), dict):
            content[key] = {}
        content = content[key]
    content[last] = value

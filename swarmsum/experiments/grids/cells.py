"""From a grid's study file to its cells, each of which is an ordinary study."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from swarmsum.data.spec import MAX_FOLDS
from swarmsum.errors import UserError, placed, unknown
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.study import GRID_KEYS, NO_SEARCH, Study, study_of
from swarmsum.files import digest
from swarmsum.space import Constraint
from swarmsum.validation import Section, validated

MAX_CELLS = 5000
DEFAULTS = "defaults"
"""Stands for the optimizer in the cells that a grid adds, to measure what searching gains."""


class Cell(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str
    variant: str | None = None
    optimizer: str
    seed: int
    fold: int | None = None

    @property
    def name(self) -> str:
        """A folder's name on any file system, which stays the same as the grid grows."""
        parts = [self.model, self.variant, self.optimizer, f"seed-{self.seed}"]
        plain = "--".join(filter(None, [*parts, f"fold-{self.fold}" if self.fold else ""]))
        words = (re.sub("[^a-z0-9]+", "-", part.lower()).strip("-") for part in plain.split("--"))
        safe = "--".join(filter(None, (word[:40] for word in words)))[:150]
        is_exact = safe == plain and not any("--" in (part or "") for part in parts)
        return safe if is_exact else f"{safe}-{digest(self.model_dump())[:8]}"


class _Changes(Section):
    space: dict[str, Any] = {}
    constraints: list[str] = []


class ModelEntry(_Changes):
    name: str
    label: str | None = Field(default=None, min_length=1)


class VariantData(Section):
    """What leaves the test examples, and so the scores' meaning, as they are."""

    sections: list[str] = []
    train_on: dict[str, str | int] = {}


class Variant(_Changes):
    model: str | None = None
    data: VariantData = VariantData()


class _Folds(Section):
    folds: int | None = Field(default=None, ge=2, le=MAX_FOLDS)


def expand(content: Mapping[str, Any]) -> dict[Cell, Study]:
    """Ordered by seed and fold, so that a grid which is half done can be compared."""
    shared = {key: value for key, value in content.items() if key not in GRID_KEYS}
    searches = "variants" not in content or "budget" in content
    optimizers = _listed(content, "optimizer", "pso" if searches else NO_SEARCH)
    seeds, entries = _listed(content, "seed", 0), _listed(content, "model", None)
    if entries == [None]:
        study_of(shared)  # It names the missing key, or the misspelt one.
    models = [validated(ModelEntry, _named(each), "model") for each in entries]
    count = validated(_Folds, {"folds": content.get("folds")}).folds
    folds, variants = range(1, count + 1) if count else [None], _variants(content)
    size = math.prod(map(len, (models, variants, optimizers, seeds, folds)))
    if size > MAX_CELLS:
        raise UserError(f"this grid has {size:,} cells, and the limit is {MAX_CELLS:,}")

    base = study_of(shared | {"model": models[0].name, "optimizer": {}, "seed": 0})
    rows = _rows(base, shared, models, variants)
    cells: list[tuple[Cell, Study]] = []
    for seed, fold, ((model, variant), row) in itertools.product(seeds, folds, rows):
        if fold:
            row = row | {"data": row["data"] | {"fold": {"number": fold, "of": count}}}
        own = [study_of(row | {"seed": seed, "optimizer": _named(each)}) for each in optimizers]
        labelled = [(study.optimizer.label, study) for study in own]
        if any(label != NO_SEARCH for label, _ in labelled):
            # It ends as a search does, so that only the search makes the difference.
            ending = {"search": base.search.model_dump(), "optimizer": {"name": NO_SEARCH}}
            labelled.append((DEFAULTS, study_of(row | {"seed": seed} | ending)))
        cells += [
            (Cell(model=model, variant=variant, optimizer=label, seed=seed, fold=fold), study)
            for label, study in labelled
        ]
    for cell, times in Counter(cell for cell, _ in cells).items():
        if times > 1:
            raise UserError(
                f"{cell.model} with {cell.optimizer} on seed {cell.seed} is listed twice; remove "
                "one, or tell two of a model apart as {name: ..., label: ...}"
            )
    return dict(cells)


def _listed(content: Mapping[str, Any], key: str, default: Any) -> list[Any]:
    given = content.get(key, default)
    if given == []:
        raise UserError(f"{key}: list at least one")
    return given if isinstance(given, list) else [given]


def _named(entry: Any) -> Any:
    return entry if isinstance(entry, dict) else {"name": entry}


def _variants(content: Mapping[str, Any]) -> dict[str | None, Variant]:
    given = content.get("variants")
    if given is None:
        return {None: Variant()}
    if not isinstance(given, dict) or not given or "" in given:
        raise UserError("variants: write each as `NAME: {space: {...}}`, on a line of its own")
    return {
        str(name): validated(Variant, changes or {}, f"variants.{name}")
        for name, changes in given.items()
    }


def _rows(
    base: Study,
    shared: Mapping[str, Any],
    models: list[ModelEntry],
    variants: Mapping[str | None, Variant],
) -> list[tuple[tuple[str, str | None], dict[str, Any]]]:
    """Each model and variant's content. What they share applies where the model has the setting."""
    names = {variant.model or model.name for model in models for variant in variants.values()}
    with placed("model"):
        settings = {name: model_class(name).settings_class.model_fields.keys() for name in names}
    known = sorted({setting for own in settings.values() for setting in own})
    owners: list[Study | Variant] = [base, *variants.values()]
    for changes in owners:
        constrained = (name for text in changes.constraints for name in Constraint(text).names)
        for name in {*changes.space, *constrained}.difference(known):
            raise UserError(f"no model here has this setting: {unknown('setting', name, known)}")

    rows = []
    for model, (label, variant) in itertools.product(models, variants.items()):
        name = variant.model or model.name
        own = settings[name]
        space = _fitting(base.space, own) | model.space | _fitting(variant.space, own)
        texts = [*base.constraints, *variant.constraints]
        constraints = [text for text in texts if own >= {*Constraint(text).names}]
        changes_made = {
            "model": name,
            "space": space,
            "constraints": [*constraints, *model.constraints],
            "data": shared["data"] | variant.data.model_dump(exclude_unset=True),
        }
        rows.append(((model.label or model.name, label), {**shared, **changes_made}))
    return rows


def _fitting(space: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    return {name: spec for name, spec in space.items() if name in settings}

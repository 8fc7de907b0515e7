"""Between a Space and Optuna's distributions."""

from collections.abc import Iterable, Mapping
from typing import Any

from optuna import Trial
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from swarmsum.errors import UserError
from swarmsum.space import Choice, Dimension, Range, Space, Subset, parse_dimension

_SWITCH = Choice((False, True))


def space_from(specs: Mapping[str, Any], constraints: Iterable[str]) -> Space:
    """Reads a mapping whose values are in the study file's form, or Optuna distributions."""
    dimensions: dict[str, Dimension] = {}
    fixed = {}
    for name, spec in specs.items():
        if isinstance(spec, CategoricalDistribution):
            dimensions[name] = Choice(tuple(spec.choices))
        elif isinstance(spec, FloatDistribution | IntDistribution):
            step = None if spec.log else spec.step
            integer = isinstance(spec, IntDistribution)
            dimensions[name] = Range(spec.low, spec.high, spec.log, step, integer)
        elif isinstance(spec, Mapping | list | tuple):
            try:
                dimensions[name] = parse_dimension(spec)
            except UserError as error:
                raise UserError(f"space.{name}: {error}") from None
        else:
            fixed[name] = spec
    return Space(dimensions, fixed, constraints)


def distributions_of(space: Space) -> dict[str, BaseDistribution]:
    found: dict[str, BaseDistribution] = {}
    for name, dimension in space.dimensions.items():
        if isinstance(dimension, Subset):
            found |= dict.fromkeys(dimension.switches(name).values(), _distribution(_SWITCH))
        else:
            found[name] = _distribution(dimension)
    return found


def suggest(trial: Trial, space: Space) -> dict[str, Any]:
    """Asks the trial for every active dimension. A subset comes back as a list of names."""
    values = dict(space.fixed)
    for name, dimension in space.dimensions.items():
        if not space.is_active(name, values):
            continue
        if isinstance(dimension, Subset):
            switches = dimension.switches(name).items()
            values[name] = [feature for feature, on in switches if _ask(trial, on, _SWITCH)]
        else:
            values[name] = _ask(trial, name, dimension)
    return values


def _distribution(dimension: Range | Choice) -> BaseDistribution:
    if isinstance(dimension, Choice):
        return CategoricalDistribution(dimension.choices)
    low, high = dimension.low, dimension.nearest(dimension.high)
    if dimension.integer:
        return IntDistribution(int(low), int(high), dimension.log, int(dimension.step or 1))
    return FloatDistribution(low, high, dimension.log, dimension.step)


def _ask(trial: Trial, name: str, dimension: Range | Choice) -> Any:
    asked = _distribution(dimension)
    if isinstance(asked, IntDistribution):
        return trial.suggest_int(name, asked.low, asked.high, step=asked.step, log=asked.log)
    if isinstance(asked, FloatDistribution):
        return trial.suggest_float(name, asked.low, asked.high, step=asked.step, log=asked.log)
    assert isinstance(asked, CategoricalDistribution)
    return trial.suggest_categorical(name, asked.choices)

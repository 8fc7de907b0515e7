"""Optimizers by name."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from optuna.samplers import GPSampler, TPESampler

from swarmsum.errors import UserError, unknown
from swarmsum.optimizers.bridges.cmaes import CmaEs
from swarmsum.optimizers.bridges.mealpy import Mealpy
from swarmsum.optimizers.bridges.optuna import OptunaSampler
from swarmsum.optimizers.bridges.pyswarms import Pyswarms
from swarmsum.optimizers.classic import Classic
from swarmsum.optimizers.distributions import space_from
from swarmsum.optimizers.guided import Guided
from swarmsum.optimizers.rules.ant_colony import AntColony
from swarmsum.optimizers.rules.pso import ParticleSwarm
from swarmsum.optimizers.rules.whale import Whale
from swarmsum.optimizers.sampler import CubeSampler, Proposer, SeededSampler
from swarmsum.optimizers.uniform import Uniform
from swarmsum.space import Space

RULES: dict[str, Any] = {"pso": ParticleSwarm, "whale": Whale, "ant-colony": AntColony}
# A move over the surrogate costs microseconds, so the guided swarms are larger.
GUIDED_DEFAULTS: dict[str, dict[str, Any]] = {
    "pso": {"population": 48},
    "whale": {"population": 48, "shift_invariant": True},
    "ant-colony": {"population": 48},
}
_OPTUNA: dict[str, Any] = {"tpe": TPESampler, "gp": GPSampler}
_PLAIN: dict[str, Any] = {"random": Uniform, "cmaes": CmaEs}
_LIBRARIES: dict[str, Any] = {"mealpy": Mealpy, "pyswarms": Pyswarms}
NAMES = [
    *RULES,
    *(f"{name}-classic" for name in RULES),
    *_PLAIN,
    *_OPTUNA,
    *(f"{library}:NAME" for library in _LIBRARIES),
]


def create(
    name: str,
    seed: int | None = None,
    budget: int | None = None,
    space: Mapping[str, Any] | Space | None = None,
    constraints: Iterable[str] = (),
    **settings: Any,
) -> SeededSampler:
    """Creates an Optuna sampler.

    Args:
        name: `pso`, `whale` or `ant-colony`, each also with `-classic`; `random`, `tpe`, `gp`,
            `cmaes`, `mealpy:NAME` or `pyswarms:NAME`.
        seed: Fixes every suggestion. Random by default.
        budget: The number of trials planned, for schedules. It doesn't stop the study.
        space: Dimensions in the study file's form, or Optuna distributions. Needed only for
            constraints and subsets; `sampler.suggest(trial)` then returns a trial's values.
        constraints: Comparisons between the space's settings, such as `width % heads == 0`.
        settings: The optimizer's own, such as `population` or `inertia`.
    """
    seed = secrets.randbits(32) if seed is None else seed
    if seed < 0 or (budget is not None and budget < 1):
        raise UserError("seed must be 0 or more, and budget 1 or more")
    if isinstance(space, Mapping):
        space = space_from(space, constraints)
    elif constraints:
        raise UserError("constraints need space=, a mapping of the settings that they name")
    if name in _OPTUNA:
        return OptunaSampler(_OPTUNA[name], settings, seed, space)
    return CubeSampler(_proposer(name, settings), seed, budget, space)


def takes_several_objectives(name: str) -> bool:
    return name != "cmaes" and name.partition(":")[0] not in _LIBRARIES


def _proposer(name: str, settings: dict[str, Any]) -> Proposer:
    library, colon, algorithm = name.partition(":")
    if colon and library in _LIBRARIES:
        return _LIBRARIES[library](algorithm, **settings)
    if name in _PLAIN:
        return _PLAIN[name](**_split(settings, _PLAIN[name])[0])
    if name in RULES:
        own, guidance = _split(GUIDED_DEFAULTS[name] | settings, RULES[name], Guided)
        return Guided(RULES[name](**own), **guidance)
    if rule := RULES.get(name.removesuffix("-classic")):
        return Classic(rule(**_split(settings, rule)[0]))
    raise UserError(unknown("optimizer", name, NAMES))


def _split(settings: dict[str, Any], *owners: Any) -> list[dict[str, Any]]:
    """Deals the settings out to the dataclasses that declare them."""
    names = [[entry.name for entry in fields(owner) if entry.name != "rule"] for owner in owners]
    known = [name for own in names for name in own]
    for key in settings.keys() - known:
        raise UserError(unknown("setting", key, known))
    return [{name: settings[name] for name in own if name in settings} for own in names]

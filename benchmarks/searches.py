"""One optimizer on one problem, through Optuna, as a user would run it."""

import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.samplers import BaseSampler, GPSampler, TPESampler

from benchmarks.problems import Problem, generator
from swarmsum.optimizers import create
from swarmsum.optimizers.cube import Cube
from swarmsum.optimizers.distributions import distributions_of, space_from, suggest
from swarmsum.optimizers.guided import Guided
from swarmsum.optimizers.rules.pso import ParticleSwarm
from swarmsum.optimizers.sampler import CubeSampler
from swarmsum.space import Space

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)


@dataclass(frozen=True)
class WithoutSwarm(Guided):
    """The surrogate, searched by as many random points as a swarm visits."""

    near_the_best: bool = False

    def fly(
        self,
        cube: Cube,
        nests: np.ndarray,
        assess: Callable[[np.ndarray], np.ndarray],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, float]:
        positions = np.vstack([self.launch(cube, nests, rng) for _ in range(self.generations + 1)])
        positions = cube.confine(
            positions if self.near_the_best else rng.random(positions.shape), rng
        )
        promise = assess(positions)
        return positions[promise.argmax()], promise.max()


FIRST_RUNG, FACTOR = 4, 3
ABLATIONS = {"surrogate-uniform": False, "surrogate-near-best": True}


def sampler_of(name: str, seed: int, trials: int, pending: int) -> BaseSampler:
    """Optuna's samplers are its own, with their defaults, and not swarmsum's bridges."""
    if name == "tpe":
        return TPESampler(seed=seed, constant_liar=True) if pending > 1 else TPESampler(seed=seed)
    if name == "gp":
        return GPSampler(seed=seed)
    if name in ABLATIONS:
        return CubeSampler(WithoutSwarm(ParticleSwarm(48), near_the_best=ABLATIONS[name]), seed)
    small_swarm = {"population": 6} if ":" in name or name.endswith("-classic") else {}
    return create(name, seed=seed, budget=trials, **small_swarm)


def _study(
    problem: Problem, sampler: BaseSampler, seed: int, **options: Any
) -> tuple[optuna.Study, Space]:
    """Every optimizer gets the same random first trial."""
    space = space_from(problem.space, ())
    cube = Cube(distributions_of(space))
    study = optuna.create_study(sampler=sampler, **options)
    study.enqueue_trial(cube.decode(generator(seed, "first").random(cube.size)))
    return study, space


def search(problem: Problem, name: str, seed: int, trials: int, pending: int = 1) -> list[float]:
    """After each trial, the true regret of the one that looked best."""
    study, space = _study(problem, sampler_of(name, seed, trials, pending), seed)
    noise, running = generator(seed, "noise"), deque[tuple[optuna.Trial, float]]()
    best, curve = (np.inf, np.inf), []
    for done in range(trials):
        while len(running) < min(pending, trials - done):
            trial = study.ask()
            running.append((trial, problem.regret(suggest(trial, space))))
        trial, regret = running.popleft()
        seen = regret + problem.noise * noise.normal()
        study.tell(trial, seen)
        best = min(best, (seen, regret))
        curve.append(best[1])
    return curve


def search_curves(
    problem: Problem, name: str, seed: int, trials: int, shares: list[float]
) -> list[float]:
    """The regret of that many full trials; then, with successive halving, at shares of their steps.

    Only a trial that has run to its end counts. Until one has, the regret is the first trial's.
    """
    assert problem.curve
    study, space = _study(problem, sampler_of(name, seed, trials, 1), seed)
    steps = 0
    for _ in range(trials):
        trial = study.ask()
        curve = problem.curve(suggest(trial, space))
        steps += len(curve)
        study.tell(trial, curve[-1])
    full, first = study.best_value, study.trials[0].value

    pruner = optuna.pruners.SuccessiveHalvingPruner(FIRST_RUNG, FACTOR)
    study, space = _study(problem, sampler_of(name, seed, 3 * trials, 1), seed, pruner=pruner)
    spent, finished = 0, [(0, first)]
    while spent < steps * max(shares):
        trial = study.ask()
        curve = problem.curve(suggest(trial, space))
        # The pruner decides only at its rungs, so the steps between needn't be reported.
        for rung in (rung for rung in FIRST_RUNG * FACTOR ** np.arange(10) if rung < len(curve)):
            trial.report(curve[rung - 1], int(rung))
            if trial.should_prune():
                spent += rung
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                break
        else:
            spent += len(curve)
            study.tell(trial, curve[-1])
            finished.append((spent, curve[-1]))
    return [full, *(min(v for at, v in finished if at <= share * steps) for share in shares)]

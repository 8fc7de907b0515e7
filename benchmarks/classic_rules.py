"""The classic swarms against mealpy's, with a large budget and the same settings.

    python -m benchmarks.classic_rules

Prints the median regret on shifted functions. mealpy runs directly, not through the bridge.
"""

import argparse

import mealpy
import numpy as np
import optuna

from benchmarks.problems import FUNCTIONS, Problem, shifted
from swarmsum.optimizers import create

POPULATION = 20
# Ours, then mealpy's with our default settings.
PAIRS = [
    ("pso-classic", mealpy.PSO.OriginalPSO, {"w": 0.6, "c1": 1.5, "c2": 1.5}),
    ("whale-classic", mealpy.WOA.OriginalWOA, {}),
    (
        "ant-colony-classic",
        mealpy.ACOR.OriginalACOR,
        {"sample_count": POPULATION, "intent_factor": 0.2, "zeta": 0.85},
    ),
]


def ours(problem: Problem, name: str, seed: int, budget: int) -> float:
    sampler = create(name, seed, budget, problem.space, population=POPULATION)
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: problem.regret(sampler.suggest(trial)), budget)
    return study.best_value


def theirs(problem: Problem, kind: type, settings: dict, seed: int, budget: int) -> float:
    seen, size = [], len(problem.space)

    def regret(position: np.ndarray) -> float:
        seen.append(problem.regret(dict(zip(problem.space, position, strict=True))))
        return seen[-1]

    np.random.seed(seed)
    bounds = mealpy.FloatVar([-5.0] * size, [5.0] * size)
    optimizer = kind(epoch=budget // POPULATION - 1, pop_size=POPULATION, **settings)
    optimizer.solve({"obj_func": regret, "bounds": bounds, "log_to": None}, seed=seed)
    return min(seen[: budget + 1])  # Its first call only counts the objectives.


def at_random(problem: Problem, seed: int, budget: int) -> float:
    points = np.random.default_rng(seed).uniform(-5, 5, (budget, len(problem.space)))
    return min(problem.regret(dict(zip(problem.space, point, strict=True))) for point in points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=7)
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    print(
        "Function, 5 dimensions", *(f"{name} / mealpy" for name, *_ in PAIRS), "random", sep=" | "
    )
    for function in FUNCTIONS:
        runs = [(shifted(function, 5, seed), seed) for seed in range(1000, 1000 + options.seeds)]
        cells = []
        for name, kind, settings in PAIRS:
            own = [ours(problem, name, seed, options.budget) for problem, seed in runs]
            peer = [theirs(problem, kind, settings, seed, options.budget) for problem, seed in runs]
            cells.append(f"{np.median(own):.2g} / {np.median(peer):.2g}")
        blind = [at_random(problem, seed, options.budget) for problem, seed in runs]
        print(function, *cells, f"{np.median(blind):.2g}", sep=" | ", flush=True)


if __name__ == "__main__":
    main()

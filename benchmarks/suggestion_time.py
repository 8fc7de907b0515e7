"""How long a suggestion takes in 10 dimensions, after a tenth of the trials have failed.

python -m benchmarks.suggestion_time
"""

import time

import numpy as np
import optuna

from benchmarks.problems import shifted
from benchmarks.searches import sampler_of
from swarmsum.optimizers.distributions import distributions_of, space_from, suggest


def milliseconds(name: str, trials: int) -> list[float]:
    problem, rng = shifted("levy", 10, seed=0), np.random.default_rng(0)
    space = space_from(problem.space, ())
    study = optuna.create_study(sampler=sampler_of(name, 0, trials + 20, pending=1))
    for number in range(trials):
        params = dict(zip(problem.space, rng.uniform(-5, 5, 10).tolist(), strict=True))
        failed = {"state": optuna.trial.TrialState.FAIL}
        outcome = {"value": problem.regret(params)} if number % 10 else failed
        study.add_trial(
            optuna.create_trial(params=params, distributions=distributions_of(space), **outcome)
        )
    times = []
    for _ in range(21):
        started = time.perf_counter()
        values = suggest(trial := study.ask(), space)
        times.append(1000 * (time.perf_counter() - started))
        study.tell(trial, problem.regret(values))
    return times[1:]  # The first includes imports.


if __name__ == "__main__":
    for optimizer in "pso", "whale", "ant-colony", "tpe", "gp":
        for size in [100] if optimizer == "gp" else [100, 5000]:
            found = milliseconds(optimizer, size)
            print(
                f"{optimizer}, {size} trials: {np.median(found):.0f} ms, at most {max(found):.0f}"
            )

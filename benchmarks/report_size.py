"""Time and size of the report on a run of 5,000 trials.

    python -m benchmarks.report_size

A real run of the selector is continued with made-up trials over its own space.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import optuna

import swarmsum
from swarmsum.experiments.folder import RunFolder


def add_trials(folder: Path, total: int) -> None:
    study, rng = RunFolder(folder).study(), random.Random(0)
    first, blind = study.trials[0], optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    for _ in range(total - len(study.trials)):
        study.add_trial(
            optuna.trial.create_trial(
                params=blind.ask(first.distributions).params,
                distributions=first.distributions,
                value=first.value - rng.expovariate(1),
                user_attrs=first.user_attrs,
            )
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000)
    total = parser.parse_args().trials
    with tempfile.TemporaryDirectory() as name:
        swarmsum.run({"data": "aclsum", "model": "selector", "budget": {"trials": 4}}, name)
        add_trials(Path(name), total)
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "swarmsum", "report", name], check=True)
        seconds, size = time.perf_counter() - started, Path(name, "report.html").stat().st_size
    print(f"{total:,} trials: {seconds:.1f} s, {size / 10**6:.1f} MB")


if __name__ == "__main__":
    main()

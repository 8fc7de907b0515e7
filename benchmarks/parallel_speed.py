"""Trials that two workers finish in the time in which one single-threaded worker finishes its own.

    python -m benchmarks.parallel_speed

Each is the whole command, with its start and its ending. Only the learning rate and dropout are
searched, and no trial is stopped early, so that all trials are the same work.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from swarmsum.experiments.status import status
from swarmsum.experiments.yaml_text import to_yaml
from tests import command

STUDY = {
    "data": {"path": "aclsum", "sections": ["abstract"]},
    "model": "pointer-generator",
    "space": {"hidden_size": 48, "epochs": 4, "beam_size": 1, "min_length": 40},
    "search": {"early_stopping": False, "decode_only_every": 0, "fresh_seeds": 0},
    "threads": 1,
}


def trials_finished(study: dict[str, Any], minutes: float, *flags: Any) -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(to_yaml(study | {"budget": {"minutes": minutes}}))
        command.swarmsum("run", "study.yaml", *flags, cwd=folder)
        trials = status(Path(folder, "runs/study"))["trials"]
    return sum(trial["state"] == "COMPLETE" for trial in trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2.5)
    options = parser.parse_args()
    trials_finished(STUDY, 0.3, "--device", "cpu")  # Fills the cache.
    counts = {1: 0, 2: 0}
    for workers in 1, 2, 2, 1:  # In this order, a drift in the machine's speed cancels out.
        count = trials_finished(STUDY, options.minutes, "--device", "cpu", "--workers", workers)
        print(f"{workers} worker(s): {count} trials", flush=True)
        counts[workers] += count
    print(f"ratio {counts[2] / counts[1]:.2f}")


if __name__ == "__main__":
    main()

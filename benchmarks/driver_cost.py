"""What a trial costs the driver, and how busy it keeps many workers.

    python -m benchmarks.driver_cost cost [--postgresql]
    python -m benchmarks.driver_cost busy --workers 64 --trials 500 [--whole] [--repeatable N]

The driver, its optimizer, its journal and its files are real. The workers are simulated: a whole
trial takes them ten minutes, give or take 30%, on a clock that skips ahead whenever the driver
would wait. So the driver's own time passes in full, and holds the workers up as it really would.
"""

import argparse
import heapq
import itertools
import logging
import math
import os
import random
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import swarmsum
from swarmsum.experiments import driver
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.search import Search
from swarmsum.experiments.workers.crew import Crew
from swarmsum.optimizers.sampler import CubeSampler

SECONDS_A_TRIAL = 600
USAGE = dict.fromkeys(["seconds", "peak_memory_gb", "cpu_utilization", "estimated_wh"], 1 / 3)
SCORES = dict.fromkeys(
    [*(f"score-{n}" for n in range(18)), "train-seconds", "decode-seconds"], 1 / 3
)


class SimulatedWorker:
    is_ready, place = True, None

    def __init__(self, crew: "Simulation") -> None:
        self._crew = crew

    def send(self, message: Any) -> None:
        started = time.perf_counter()
        if isinstance(message, dict):
            self._steps = self._work(message["job"], Path(message["store"]))
            message = None
        self._crew.expect(self, *self._steps.send(message))
        self._crew.simulating += time.perf_counter() - started

    def _work(self, job: dict[str, Any], store: Path) -> Any:
        settings, rng, done = job["settings"], self._crew.rng, 0.0
        is_trial = "learning_rate" in settings
        seconds = is_trial * SECONDS_A_TRIAL * rng.uniform(0.7, 1.3)
        miss = (
            math.log(settings["learning_rate"] / 0.003) ** 2 + settings["dropout"]
            if is_trial
            else 0
        )
        value = 30 - miss + rng.gauss(0, 0.3)
        for rung, share in enumerate(job["rungs"]):
            news = {"rung": rung, "scores": {"rouge-mean": value * share + rng.gauss(0, 0.05)}}
            if (yield (share - done) * seconds, news) == "stop":
                yield 0, {"outcome": {"stopped": True, "trained": share, "usage": USAGE}}
            done = share
        (store / job["weights"]).mkdir(parents=True, exist_ok=True)
        (store / job["weights"] / "weights").write_bytes(bytes(2**20))
        found = {"scores": SCORES | {"rouge-mean": value}, "samples": [""] * 5, "usage": USAGE}
        yield (1 - done) * seconds, {"outcome": found | {"weights": job["weights"]}}

    def end(self) -> None:
        pass


class Simulation(Crew):
    threads = 1

    def __init__(self, workers: int) -> None:
        self.events: Any = self
        self.rng, self._workers, self._order = random.Random(0), workers, itertools.count()
        self._due: list[tuple[float, int, Any, Any]] = []
        self._skipped = self.simulating = self.suggesting = 0.0
        self.work: list[tuple[float, float]] = []
        self.asked: list[float] = []
        self.marks: list[tuple[float, float]] = []
        """After each trial: the driver's seconds so far, apart from and in suggestions."""

    def machine(self, model: str, precision: str) -> Machine:
        return Machine("cpu", 1, "fp32")

    def capacity(self) -> int:
        return self._workers

    def hire(self, others: Collection[Any]) -> Any:
        return SimulatedWorker(self)

    def now(self) -> float:
        return time.perf_counter() - self.simulating + self._skipped

    def expect(self, worker: SimulatedWorker, seconds: float, message: Any) -> None:
        self.work.append((self.now(), self.now() + seconds))
        heapq.heappush(self._due, (self.now() + seconds, next(self._order), worker, message))

    def get(self, timeout: float) -> tuple[Any, Any]:
        due, _, worker, message = heapq.heappop(self._due)
        self._skipped += max(due - self.now(), 0)
        return worker, message

    def busy_share(self) -> float:
        """From when each worker could have had its first trial until the last one is handed out."""
        start, end = self.asked[self._workers - 1], self.asked[-1]
        worked = sum(max(min(last, end) - max(first, start), 0) for first, last in self.work)
        return worked / (self._workers * (end - start))


def simulate(workers: int, trials: int, storage: str | None = None, **study: Any) -> Simulation:
    crew, suggest, finish = Simulation(workers), CubeSampler.sample_relative, Search._finish

    def timed_suggestion(*arguments: Any) -> Any:
        started = time.perf_counter()
        found = suggest(*arguments)
        crew.suggesting += time.perf_counter() - started
        crew.asked.append(crew.now())
        return found

    def marked_finish(*arguments: Any) -> None:
        finish(*arguments)
        crew.marks.append(
            (time.perf_counter() - crew.simulating - crew.suggesting, crew.suggesting)
        )

    search = {"fresh_seeds": 0, "decode_only_every": 0} | study.pop("search", {})
    study |= {"data": "aclsum", "model": "pointer-generator", "budget": {"trials": trials}}
    with (
        patch.object(driver, "crew_for", lambda *_: crew),
        patch.object(CubeSampler, "sample_relative", timed_suggestion),
        patch.object(Search, "_finish", marked_finish),
        tempfile.TemporaryDirectory(dir=".") as folder,  # On a real disk, which /tmp may not be.
    ):
        swarmsum.run(study | {"search": search}, folder, storage=storage)
    return crew


def milliseconds(marks: list[tuple[float, float]], last: int, count: int = 100) -> list[float]:
    return [1000 * (b - a) / count for a, b in zip(marks[last - count], marks[last], strict=True)]


def cost(trials: int, postgresql: bool) -> Iterator[str]:
    with ExitStack() as stack:
        url = None
        if postgresql:
            from tests.postgres import Postgres

            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = stack.enter_context(Postgres(folder)).url
        marks = simulate(4, trials + 10, url, search={"decode_only_every": 4}).marks
    for last in [200, *range(500, trials + 1, 500)]:
        own, suggestion = milliseconds(marks, last)
        yield f"trials {last - 100} to {last}: driver {own:.1f} ms, suggestion {suggestion:.1f} ms"


def busy(workers: int, trials: int, window: int, stops_early: bool) -> str:
    crew = simulate(workers, trials, repeatable=window, search={"early_stopping": stops_early})
    last = trials - workers - 1
    own, suggestion = milliseconds(crew.marks, last, last)
    return f"{crew.busy_share():.1%} busy; driver {own:.0f} ms, suggestion {suggestion:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "busy"])
    parser.add_argument("--postgresql", action="store_true", help="with a server on loopback")
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=64, help="for busy, as are the next two")
    parser.add_argument("--repeatable", type=int, default=0)
    parser.add_argument("--whole", action="store_true", help="without early stopping")
    options = parser.parse_args()
    log = logging.getLogger("swarmsum")
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(os.devnull))
    if options.what == "cost":
        print(*cost(options.trials, options.postgresql), sep="\n")
    else:
        print(busy(options.workers, options.trials, options.repeatable, not options.whole))


if __name__ == "__main__":
    main()

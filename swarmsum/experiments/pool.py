"""Long-lived worker processes, each given a new task the moment it is free."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from swarmsum.experiments.job import Job, Judge, Outcome
from swarmsum.experiments.machine import Machine

_ATTEMPTS = 3


@dataclass(frozen=True)
class Site:
    """What a study's jobs compute with, and where they keep their weights."""

    machine: Machine
    store: Path


@dataclass
class Task:
    site: Site
    job: Job
    finish: Callable[[Outcome], None]
    judge: Judge = lambda rung, scores: "continue"
    attempts: int = 0


Tasks = Generator[Task | None, None, None]
"""None means that there is no further task until one that is running has finished."""


class _Worker:
    def __init__(self, events: "queue.SimpleQueue[tuple[_Worker, Any]]", threads: int) -> None:
        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        # Not multiprocessing, which would run the caller's script again. In a session of its
        # own, a worker doesn't see Ctrl-C, so an interrupted trial isn't taken for a failed one.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "swarmsum.experiments.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | limits | {"PYTHONPATH": search_path},
            start_new_session=True,
        )
        threading.Thread(target=self._relay, args=(events,), daemon=True).start()

    def _relay(self, events: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                if line.endswith("\n"):
                    events.put((self, json.loads(line)))
        events.put((self, {"exit": self.process.wait()}))

    def send(self, message: Any) -> None:
        # If the worker is dead, that arrives as an event.
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(message), file=self.process.stdin, flush=True)

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()


class Pool:
    """No worker outlives the `with` block."""

    def __init__(self, size: int, threads: int) -> None:
        self._size, self._threads = size, threads
        self._events: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
        self._workers: dict[_Worker, Task | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        while self._workers:
            self._workers.popitem()[0].end()

    def warm_up(self, model: str) -> None:
        """Has a first worker import the model, which takes seconds, while the driver does too."""
        worker = _Worker(self._events, self._threads)
        self._workers[worker] = None
        worker.send({"import": model})

    def run(self, tasks: Tasks) -> None:
        """Runs until the tasks are exhausted and finished."""
        for task in tasks:
            if task is not None:
                self._start(task)
            if task is None or self._busy() == self._size:
                self._await_finish()
        while self._busy():
            self._await_finish()

    def _busy(self) -> int:
        return sum(task is not None for task in self._workers.values())

    def _start(self, task: Task) -> None:
        idle = (worker for worker, current in self._workers.items() if current is None)
        worker = next(idle, None) or _Worker(self._events, self._threads)
        self._workers[worker] = task
        task.attempts += 1
        order = {"job": asdict(task.job), "machine": asdict(task.site.machine)}
        worker.send(order | {"store": str(task.site.store)})

    def _await_finish(self) -> None:
        assert self._busy(), "waiting for nothing"
        while True:
            worker, message = self._events.get()
            task = self._workers[worker]
            if "exit" in message:
                worker.end()
                del self._workers[worker]
                if task and task.attempts < _ATTEMPTS:
                    self._start(task)
                elif task:
                    cause = f"its worker died {_ATTEMPTS} times (exit status {message['exit']})"
                    return task.finish(Outcome(error=f"{cause}; it may have run out of memory"))
            elif "fault" in message:
                raise OSError(*message["fault"])
            elif task and "rung" in message:
                worker.send(task.judge(message["rung"], message["scores"]))
            elif task:
                self._workers[worker] = None
                return task.finish(Outcome(**message["outcome"]))

"""Long-lived workers, each given a new task the moment it is free, and replaced if it fails."""

import logging
import queue
import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from swarmsum.experiments.faults import Faults
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.workers.crew import Crew, Worker
from swarmsum.files import digest, remove
from swarmsum.models.base import Verdict

log = logging.getLogger(__name__)

_SECONDS_A_CHECK = 0.5
_SECONDS_TO_SAVE = 8
"""Docker waits 10 between SIGTERM and SIGKILL, and Slurm 30."""
_MOST_FALSE_STARTS = 5
_OUT_OF_MEMORY = "ran out of memory"


@dataclass(frozen=True)
class Site:
    """What a study's jobs compute with, and where they keep their files."""

    machine: Machine
    store: Path
    checkpoints: Path
    faults: Faults


@dataclass
class Task:
    name: str
    site: Site
    job: Job
    finish: Callable[[Outcome], None]
    judge: Callable[[int, dict[str, float]], Verdict] = lambda rung, scores: "continue"
    failures: int = 0
    """Since its last checkpoint."""
    runs_alone: bool = False
    was_crowded_out: bool = False
    silent_seconds: float = 0.0
    can_save: bool = False

    @property
    def checkpoints(self) -> Path:
        return self.site.checkpoints / digest(self.name, self.job.weights, self.job.settings)


Tasks = Generator[Task | None, None, None]
"""None means that there is no further task until one that is running has finished."""


class Pool:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._free: list[Worker] = []
        """Idle, or still starting."""
        self._running: dict[Worker, Task] = {}
        self._waiting: deque[Task] = deque()
        self._given_up = self._false_starts = 0
        self._checked = time.monotonic()

    def size(self) -> int:
        return max(self._crew.capacity() - self._given_up, 1)

    def run(self, tasks: Tasks) -> None:
        """Runs until the tasks are exhausted and finished. No worker outlives the call."""
        try:
            for task in tasks:
                if task:
                    self._waiting.append(task)
                    self._hand_out()
                else:
                    self._wait()
                while len(self._running) + len(self._waiting) >= self.size():
                    self._wait()
            while self._running or self._waiting:
                self._wait()
        except KeyboardInterrupt:
            self._save_running()
            raise
        finally:
            for worker in self._workers():
                self._dismiss(worker)
            tasks.close()

    def _workers(self) -> list[Worker]:
        return [*self._running, *self._free]

    def _hand_out(self) -> None:
        while self._waiting and len(self._running) < self.size():
            task = self._waiting[0]
            if self._running and (task.runs_alone or next(iter(self._running.values())).runs_alone):
                return
            worker = self._idle_worker()
            if worker is None:
                return
            self._free.remove(worker)
            self._running[worker] = self._waiting.popleft()
            for other in list(self._free) if task.runs_alone else ():
                self._dismiss(other)
            task.silent_seconds, task.can_save, site = 0.0, False, task.site
            order = {"job": asdict(task.job), "machine": asdict(site.machine)}
            places = {"store": str(site.store), "checkpoints": str(task.checkpoints)}
            worker.send(order | places | {"faults": site.faults.model_dump()})

    def _idle_worker(self) -> Worker | None:
        """On the least busy device. A task is never tied to a worker that may not come."""
        is_short = len(self._free) < min(len(self._waiting), self.size() - len(self._running))
        if is_short and not any(each.is_ready for each in self._free):
            self._free.append(self._crew.hire(self._workers()))
        idle = [each for each in self._free if each.is_ready]
        busy = Counter(each.place for each in self._running) if len(idle) > 1 else Counter()
        return min(idle, key=lambda each: busy[each.place], default=None)

    def _wait(self) -> None:
        """Until a task has finished, or it is time for a check."""
        has_finished = False
        while not has_finished and (left := self._seconds_to_check()) > 0:
            try:
                worker, message = self._crew.events.get(timeout=left)
            except queue.Empty:
                break
            has_finished = self._heard(worker, message)
            self._hand_out()
        if self._seconds_to_check() <= 0:
            self._check()
            self._hand_out()

    def _seconds_to_check(self) -> float:
        return self._checked + _SECONDS_A_CHECK - time.monotonic()

    def _heard(self, worker: Worker, message: dict[str, Any]) -> bool:
        """Whether a task has finished."""
        task = self._running.get(worker)
        if task is None:
            if worker in self._free:
                self._heard_from_idle(worker, message)
            return False
        task.silent_seconds = 0.0
        if "exit" in message:
            self._replace(worker, _ending(message["exit"]), message["exit"] == -signal.SIGKILL)
        elif "out_of_memory" in message:
            self._replace(worker, _OUT_OF_MEMORY)
        elif "fault" in message:
            raise OSError(*message["fault"])
        elif "pulse" in message:
            task.can_save = message["can_save"]
        elif "saved" in message:
            task.failures = 0
            worker.send("continue")
        elif "rung" in message:
            worker.send(task.judge(message["rung"], message["scores"]))
        else:
            self._succeeded(worker, Outcome(**message["outcome"]))
            return True
        return False

    def _heard_from_idle(self, worker: Worker, message: dict[str, Any]) -> None:
        if "fault" in message:
            raise OSError(*message["fault"])
        if "ready" in message:
            worker.is_ready, self._false_starts = True, 0
        elif "exit" in message:
            self._dismiss(worker)
            self._false_starts += not worker.is_ready
            if self._false_starts == _MOST_FALSE_STARTS:
                raise OSError(f"no worker can be started: the last {_ending(message['exit'])}")

    def _succeeded(self, worker: Worker, outcome: Outcome) -> None:
        task = self._running.pop(worker)
        self._free.append(worker)
        self._crew.learn(task.job, outcome)
        if task.was_crowded_out and not outcome.error and self.size() > 1:
            self._given_up += 1
            log.warning(f"Memory is short, so {self.size()} trial(s) now run at once")
        # After an error on a GPU, all later work in that process may fail too.
        is_spoilt = outcome.error and task.site.machine.device != "cpu"
        if is_spoilt or len(self._running) + len(self._free) > self.size():
            self._dismiss(worker)
        self._finish(task, outcome)

    def _finish(self, task: Task, outcome: Outcome) -> None:
        task.finish(outcome)
        remove(task.checkpoints)

    def _check(self) -> None:
        # Time in which the driver itself stood still isn't the workers' silence.
        passed = min(time.monotonic() - self._checked, 4 * _SECONDS_A_CHECK)
        self._checked = time.monotonic()
        for worker, task in list(self._running.items()):
            task.silent_seconds += passed
            if task.silent_seconds > 60 * (limit := task.site.faults.hang_minutes):
                self._replace(worker, f"was silent for {limit:g} minutes (faults.hang_minutes)")
        if largest := self._crew.overgrown(self._workers()):
            is_busy = largest in self._running
            self._replace(largest, _OUT_OF_MEMORY) if is_busy else self._dismiss(largest)

    def _replace(self, worker: Worker, cause: str, was_killed: bool = False) -> None:
        task, had_company = self._running[worker], len(self._workers()) > 1
        self._dismiss(worker)
        task.failures += 1
        left = task.site.faults.attempts - task.failures
        if not left:
            error = f"given up after {task.failures} attempt(s); its last worker {cause}"
            self._finish(task, Outcome(error=error))
            return
        if self._crew.shares_memory:
            task.was_crowded_out |= cause == _OUT_OF_MEMORY and had_company
            # SIGKILL is also how Linux ends a process when memory has run out.
            task.runs_alone |= cause == _OUT_OF_MEMORY or (was_killed and left == 1)
        log.warning(f"{task.name}: its worker {cause}; trying again{' alone' * task.runs_alone}")
        self._waiting.appendleft(task)

    def _dismiss(self, worker: Worker) -> None:
        if self._running.pop(worker, None) is None:
            self._free.remove(worker)
        worker.end()

    def _save_running(self) -> None:
        """A second interruption ends the wait."""
        saving = {worker for worker, task in self._running.items() if task.can_save}
        for worker in saving:
            worker.send("save")
        give_up = time.monotonic() + _SECONDS_TO_SAVE
        with suppress(queue.Empty):
            while saving:
                worker, message = self._crew.events.get(timeout=max(give_up - time.monotonic(), 0))
                if not message.get("can_save"):
                    saving.discard(worker)


def _ending(status: int | str) -> str:
    """A process's exit status, or a sentence's end."""
    if isinstance(status, str):
        return status
    if status == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    return f"died ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})"

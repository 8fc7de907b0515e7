"""A worker process: jobs arrive on standard input and results leave on standard output, as JSON.

In:   import (a model), job (with where and how to run it), save (a checkpoint, at once), and the
      answers "continue" and "stop"
Out:  pulse; rung and saved, which wait for an answer; and one of outcome, out_of_memory and fault
"""

import contextlib
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.experiments.faults import Faults, disk_error
from swarmsum.experiments.job import Job, execute
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.supervisor import Supervisor
from swarmsum.experiments.workers.heap import Heap
from swarmsum.models.base import Diverged, Verdict
from swarmsum.models.devices import is_out_of_memory, release_gpu_memory

_MOST_SECONDS_A_PULSE = 10


class _Line:
    """To the driver."""

    def __init__(self) -> None:
        # Whatever a model prints must not get among the messages.
        self._replies = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.is_ending = False
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            for message in map(json.loads, sys.stdin):
                if message == "save":
                    self.is_ending = True
                else:
                    self.inbox.put(message)
        finally:
            os._exit(0)  # The pipe closes with the driver, however that ends.

    def tell(self, **message: Any) -> None:
        print(json.dumps(message), file=self._replies)

    def ask(self, **message: Any) -> Any:
        self.tell(**message)
        return self.inbox.get()


class _Driver(Supervisor):
    def __init__(self, line: _Line, faults: Faults, checkpoints: Path) -> None:
        self._line, self._faults, self.checkpoints = line, faults, checkpoints
        self._pulsed = self._saved = time.monotonic()
        self._can_save = False
        signal.signal(signal.SIGTERM, self._terminate)

    def _terminate(self, *details: object) -> None:
        """A scheduler signals every process, not just the driver. A training saves first."""
        if self._can_save:
            self._line.is_ending = True
        else:
            _end_as_terminated()

    def judge(self, rung: int, scores: dict[str, float]) -> Verdict:
        return self._line.ask(rung=rung, scores=scores)

    def pulse(self, can_save: bool | None = None) -> None:
        pause = min(60 * self._faults.hang_minutes / 10, _MOST_SECONDS_A_PULSE)
        can_save = self._can_save if can_save is None else can_save
        if can_save != self._can_save or time.monotonic() - self._pulsed > pause:
            self._pulsed, self._can_save = time.monotonic(), can_save
            self._line.tell(pulse=True, can_save=can_save)

    def wants_checkpoint(self) -> bool:
        is_due = time.monotonic() - self._saved > 60 * self._faults.checkpoint_minutes
        return is_due or self._line.is_ending

    def note_checkpoint(self) -> None:
        self._line.ask(saved=True)  # From a cluster's node, it is fetched meanwhile.
        self._saved = time.monotonic()
        if self._line.is_ending:
            _end_as_terminated()

    def cause_of(self, error: Exception) -> str:
        if disk_error(error) or is_out_of_memory(error):
            raise error
        cause = f"{type(error).__name__}: {error}"[:2000]
        if isinstance(error, UserError | Diverged):
            return cause
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{cause} ({Path(frame.filename).name}, line {frame.lineno})"


def _end_as_terminated() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)


def main() -> None:
    line, heap = _Line(), Heap()
    warnings.formatwarning = lambda message, *details, **more: f"warning: {message}\n"
    with contextlib.suppress(OSError):  # If Linux must kill a process, it shouldn't be the driver.
        Path("/proc/self/oom_score_adj").write_text("1000")
    while True:
        order = line.inbox.get()
        if "import" in order:
            with contextlib.suppress(Exception):  # The driver meets the same error, and shows it.
                model_class(order["import"]).warm_up()
        else:
            line.tell(**_reply_to(order, line))
            heap.release()
        if line.is_ending:
            _end_as_terminated()


def _reply_to(order: dict[str, Any], line: _Line) -> dict[str, Any]:
    job, machine, store = Job(**order["job"]), Machine(**order["machine"]), Path(order["store"])
    driver = _Driver(line, Faults(**order["faults"]), Path(order["checkpoints"]))
    try:
        outcome = execute(job, machine, store, driver)
    except Exception as error:
        if number := disk_error(error):
            return {"fault": [number, os.strerror(number), getattr(error, "filename", None)]}
        if is_out_of_memory(error):
            return {"out_of_memory": True}
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if not outcome.error:
        release_gpu_memory(machine.device)
    return {"outcome": asdict(outcome)}


if __name__ == "__main__":
    main()

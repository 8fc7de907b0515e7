"""What runs on a cluster's node: a worker process, with a folder of its own."""

import queue
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.workers.crew import Events
from swarmsum.experiments.workers.process import WorkerProcess
from swarmsum.files import cache_folder, remove


def probe(model: str, device: str, threads: int, precision: str) -> tuple[Machine, dict[str, Any]]:
    machine = Machine.choose(model_class(model), device, threads, precision)
    return machine, machine.describe()


class Host:
    """A Ray actor. The worker is its child, so that a model runs just as it does without Ray."""

    def __init__(self, threads: int, has_gpu: bool) -> None:
        self._events: Events = queue.SimpleQueue()
        hidden = {} if has_gpu else {"CUDA_VISIBLE_DEVICES": ""}
        self._worker = WorkerProcess(self._events, threads, hidden)

    def settle(self) -> tuple[str, Path]:
        """Returns the node's id and this worker's folder. Clears those of ended workers."""
        import ray

        scratch = cache_folder("scratch")
        with FileLock(scratch / "clearing"):
            for lock in scratch.glob("*.lock"):
                with suppress(Timeout), FileLock(lock, timeout=0):
                    remove(lock.with_suffix(""))
                    remove(lock)
            folder = scratch / uuid.uuid4().hex
            self._lock = FileLock(f"{folder}.lock", thread_local=False)
            self._lock.acquire()
        return ray.get_runtime_context().get_node_id(), folder

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)

    def send(self, message: Any) -> None:
        self._worker.send(message)

    def receive(self) -> dict[str, Any]:
        return self._events.get()[1]

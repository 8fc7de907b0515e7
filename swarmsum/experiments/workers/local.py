"""Workers on this machine, within its limits and spread over its GPUs."""

import math
import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import psutil

from swarmsum.experiments import limits
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import BASELINES, model_class
from swarmsum.experiments.workers.crew import Crew, Placement, Worker
from swarmsum.experiments.workers.process import WorkerProcess
from swarmsum.models.devices import gpu_memories, gpu_number

# Beyond this, too many trials start before any result can guide them.
_MOST_BY_DEFAULT = 8
_MOST_ON_A_GPU = 4
_GB = 2**30
_GB_A_PROCESS, _GB_A_CUDA_CONTEXT = 1.0, 0.7
# Short of the limit, at which a container or scheduler may end the driver too.
_USABLE_MEMORY, _USABLE_GPU_MEMORY = 0.95, 0.8


class Local(Crew):
    shares_memory = True

    def __init__(self, placement: Placement, threads: int | None) -> None:
        """Whichever of workers and threads isn't given divides the cores."""
        super().__init__()
        self._placement, self._memory, cores = placement, limits.memory(), limits.cores()
        by_memory = int(self._memory / _GB / _GB_A_PROCESS) - 1
        self._most = max(min(cores // (placement.cpus_per_trial or 1), by_memory), 1)
        by_threads = max(cores // (threads or 1), 1)
        self._on_cpus = placement.workers or min(self._most, by_threads, _MOST_BY_DEFAULT)
        self.threads = threads or max(cores // self._on_cpus, 1)
        self._first_gpu = gpu_number(placement.device) or 0
        self._gpus: dict[int, float] = {}
        """Gigabytes, by the number among the visible ones."""
        self._largest_trial = math.nan
        self._spare: WorkerProcess | None = None

    def __exit__(self, *error: object) -> None:
        if self._spare:
            self._spare.end()

    def machine(self, model: str, precision: str) -> Machine:
        device = self._placement.wanted_device
        machine = Machine.choose(model_class(model), device, self.threads, precision)
        if machine.device == "cpu":
            return machine
        visible = gpu_memories().items()
        self._gpus = {number: gb for number, gb in visible if gpu_number(device) in (None, number)}
        return replace(machine, device="cuda")  # A worker sees only its own.

    def describe(self, machine: Machine) -> dict[str, Any]:
        return machine.on_gpu(self._first_gpu).describe()

    def capacity(self) -> int:
        if self._placement.workers or not self._gpus:
            return self._on_cpus
        if share := self._placement.gpus_per_trial:
            return len(self._gpus) * int(1 / share + 1e-9)
        return min(len(self._gpus) * self._fitting_on_a_gpu(), max(self._most, len(self._gpus)))

    def _fitting_on_a_gpu(self) -> int:
        if math.isnan(self._largest_trial):
            return 1
        room = _USABLE_GPU_MEMORY * min(self._gpus.values())
        return min(max(int(room / (self._largest_trial + _GB_A_CUDA_CONTEXT)), 1), _MOST_ON_A_GPU)

    def learn(self, job: Job, outcome: Outcome) -> None:
        peak = outcome.usage.get("gpu_peak_memory_gb")
        if peak and job.model not in BASELINES and not outcome.error:
            self._largest_trial = max(peak, self._largest_trial)

    def warm_up(self, model: str) -> None:
        self._spare = self._started_on(self._first_gpu)
        self._spare.send({"import": model})

    def hire(self, others: Collection[Worker]) -> Worker:
        spare, self._spare = self._spare, None
        crowds = Counter(each.place for each in others)
        gpu = min(self._gpus, key=crowds.__getitem__, default=self._first_gpu)
        return spare or self._started_on(gpu)

    def _started_on(self, gpu: int) -> WorkerProcess:
        listed = os.environ.get("CUDA_VISIBLE_DEVICES")
        own = str(gpu) if listed is None else "".join(listed.split(",")[gpu : gpu + 1])
        visible = "" if self._placement.wanted_device == "cpu" else own.strip()
        return WorkerProcess(self.events, self.threads, {"CUDA_VISIBLE_DEVICES": visible}, gpu)

    def overgrown(self, workers: Collection[Worker]) -> Worker | None:
        sizes = {each: _own_bytes(each.pid) for each in workers if isinstance(each, WorkerProcess)}
        if sum(sizes.values()) + _own_bytes(os.getpid()) < _USABLE_MEMORY * self._memory:
            return None
        return max(sizes, key=sizes.__getitem__, default=None)


def _own_bytes(pid: int) -> int:
    """Without libraries and mapped data, which are shared, and give way when memory is short."""
    with suppress(psutil.NoSuchProcess):
        found = psutil.Process(pid).memory_info()
        return found.rss - getattr(found, "shared", 0)
    return 0

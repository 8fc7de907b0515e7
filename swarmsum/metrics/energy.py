"""What a piece of work used, and an estimate of its energy and carbon. Nothing is looked up.

The estimate is equation 19 of Rehman et al. (2023), after Lannelongue et al.'s Green Algorithms.
"""

import threading
import time
from collections.abc import Iterable, Mapping
from typing import Self

import psutil
from pydantic import Field

from swarmsum.validation import Section

Usage = dict[str, float]
_SECONDS_A_SAMPLE = 0.2
_GB = 2**30


class Energy(Section):
    core_watts: float = Field(default=12.0, ge=0)
    gpu_watts: float = Field(default=250.0, ge=0)
    memory_watts_per_gb: float = Field(default=0.3725, ge=0)
    pue: float = Field(default=1.1, ge=1)
    """The data centre's power usage effectiveness."""
    grams_per_kwh: float = Field(default=475.0, ge=0)

    def estimate(self, hours: float, busy_cores: float, busy_gpus: float, gb: float) -> Usage:
        watts = busy_cores * self.core_watts + busy_gpus * self.gpu_watts
        watt_hours = hours * (watts + gb * self.memory_watts_per_gb) * self.pue
        return {
            "estimated_wh": watt_hours,
            "estimated_co2e_g": watt_hours * self.grams_per_kwh / 1000,
        }


class Meter:
    """Watches this process, and its GPU, while it is entered."""

    def __init__(self, constants: Energy, device: str, threads: int) -> None:
        self._constants, self._device, self._threads = constants, device, threads
        self._process, self._ended = psutil.Process(), threading.Event()
        self._peak = self._samples = 0
        self._gpu_busy = 0.0

    def __enter__(self) -> Self:
        if self._device != "cpu":
            import torch

            torch.zeros(1, device=self._device)  # There is nothing to reset until it is in use.
            torch.cuda.reset_peak_memory_stats(self._device)
        self._sample()
        self._started = time.perf_counter(), time.process_time()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()

    def read(self) -> Usage:
        self._sample()
        seconds = time.perf_counter() - self._started[0]
        busy_cores = (time.process_time() - self._started[1]) / seconds
        usage = {"seconds": seconds, "peak_memory_gb": self._peak / _GB}
        usage["cpu_utilization"] = min(busy_cores / self._threads, 1.0)
        if self._device != "cpu":
            import torch

            usage["gpu_peak_memory_gb"] = torch.cuda.max_memory_allocated(self._device) / _GB
            usage["gpu_utilization"] = self._gpu_busy / self._samples
        memory = usage["peak_memory_gb"] + usage.get("gpu_peak_memory_gb", 0)
        busy_gpus = usage.get("gpu_utilization", 0)
        return usage | self._constants.estimate(seconds / 3600, busy_cores, busy_gpus, memory)

    def _watch(self) -> None:
        while not self._ended.wait(_SECONDS_A_SAMPLE):
            self._sample()

    def _sample(self) -> None:
        self._peak = max(self._peak, self._process.memory_info().rss)
        if self._device != "cpu":
            import torch

            self._gpu_busy += torch.cuda.utilization(self._device) / 100
        self._samples += 1


def combined(usages: Iterable[Mapping[str, float]]) -> Usage:
    """Peaks are one job's, and utilization is weighted by time."""
    jobs = [usage for usage in usages if usage]
    seconds, total = sum(job["seconds"] for job in jobs), {}
    for key in dict.fromkeys(key for job in jobs for key in job):
        if "peak" in key:
            total[key] = max(job.get(key, 0) for job in jobs)
        elif "utilization" in key:
            total[key] = sum(job.get(key, 0) * job["seconds"] for job in jobs) / seconds
        else:
            total[key] = sum(job[key] for job in jobs)
    return total

"""The cores and memory that this process may use, under any container or scheduler."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# Slurm's, PBS's and Grid Engine's. They hold also where the scheduler enforces nothing.
_CORE_VARIABLES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "NSLOTS")
_MEGABYTE = 2**20


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [visible or 1, *map(_variable, _CORE_VARIABLES)]
    for group in _groups("cpu"):
        quota = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        limits += [quota[0] / quota[1]] if len(quota) == 2 else []
    return max(int(min(limits)), 1)


def memory() -> int:
    """In bytes."""
    granted = _variable("SLURM_MEM_PER_NODE"), _variable("SLURM_MEM_PER_CPU") * cores()
    limits = [psutil.virtual_memory().total, min(granted) * _MEGABYTE]
    for group in _groups("memory"):
        limits += _numbers(group, "memory.max", "memory.limit_in_bytes")
    return int(min(limits))


def _variable(name: str) -> float:
    text = os.environ.get(name, "")
    return (text.isdecimal() and int(text)) or math.inf


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups, of version 1 or 2, and those above, which bind it too."""
    for line in _MEMBERSHIPS.read_text().splitlines() if _MEMBERSHIPS.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            yield from (_CGROUPS / controllers / each for each in [own, *own.parents])


def _numbers(group: Path, *names: str) -> list[int]:
    """Without `max` and -1, which stand for no limit."""
    files = [group / name for name in names if os.access(group / name, os.R_OK)]
    return [int(word) for file in files for word in file.read_text().split() if word.isdecimal()]

"""How many workers there are, and where. The GPUs here are pretended."""

from collections import Counter
from unittest.mock import Mock

import pytest

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments import limits
from swarmsum.experiments.faults import Faults
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.workers import local
from swarmsum.experiments.workers.crew import Placement
from swarmsum.experiments.workers.pool import Pool, Site, Task

GB = 2**30


@pytest.fixture
def host(tmp_path, monkeypatch):
    """64 cores, with the control groups and variables that a test gives it."""
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(limits.os, "sched_getaffinity", lambda pid: range(64))
    real = limits.psutil.virtual_memory()
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: real._replace(total=256 * GB))
    for name in [*limits._CORE_VARIABLES, "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def limit(given):
        for name, content in given.items():
            if name.isupper():
                monkeypatch.setenv(name, content)
            else:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(f"{content}\n")

    return limit


V2, V1 = {"memberships": "0::/job/step"}, {"memberships": "3:cpu,cpuacct:/a\n2:memory:/a"}


@pytest.mark.parametrize(
    ("given", "cores", "gigabytes", "workers", "threads"),
    [
        ({}, 64, 256, 8, 8),
        (V2 | {"job/step/cpu.max": "max 100000", "job/step/memory.max": "max"}, 64, 256, 8, 8),
        (V2 | {"job/cpu.max": "450000 100000", "job/step/cpu.max": "900000 100000"}, 4, 256, 4, 1),
        (V2 | {"cpu.max": "50000 100000"}, 1, 256, 1, 1),
        (V2 | {"job/memory.max": 3 * GB}, 64, 3, 2, 32),
        (
            V1
            | {"cpu,cpuacct/cpu.cfs_quota_us": 200000, "cpu,cpuacct/cpu.cfs_period_us": 100000}
            | {"cpu,cpuacct/a/cpu.cfs_quota_us": -1, "cpu,cpuacct/a/cpu.cfs_period_us": 100000}
            | {"memory/a/memory.limit_in_bytes": 8 * GB},
            *(2, 8, 2, 1),
        ),
        ({"SLURM_CPUS_PER_TASK": "6", "SLURM_MEM_PER_CPU": "2048"}, 6, 12, 6, 1),
        ({"NSLOTS": "16", "SLURM_MEM_PER_NODE": "0"}, 16, 256, 8, 2),
    ],
)
def test_limits_size_the_pool(host, given, cores, gigabytes, workers, threads):
    host(given)
    crew = local.Local(Placement(), None)
    assert (limits.cores(), limits.memory() / GB) == (cores, gigabytes)
    assert (crew.capacity(), crew.threads) == (workers, threads)


@pytest.fixture
def on_gpus(host, monkeypatch, tmp_path):
    """Runs trials of so many gigabytes on three GPUs of 24. Gives the most that each held."""
    monkeypatch.setattr(local, "gpu_memories", lambda: dict.fromkeys(range(3), 24.0))
    monkeypatch.setattr(Machine, "choose", lambda model, device, *rest: Machine(device, 1, "bf16"))

    def run(gigabytes, **placement):
        busy, most, crew = (
            [],
            Counter(),
            local.Local(Placement(**{"device": "cuda"} | placement), 1),
        )

        def start(events, threads, variables, place):
            def take(order):
                assert order["machine"]["device"] == "cuda"
                busy.append((worker, variables["CUDA_VISIBLE_DEVICES"]))
                most.update(Counter(gpu for _, gpu in busy) - most)

            worker = Mock(send=take, place=place, is_ready=True)
            return worker

        class Oldest:
            def get(self, timeout):
                return busy.pop(0)[0], {"outcome": {"usage": {"gpu_peak_memory_gb": gigabytes}}}

        monkeypatch.setattr(local, "WorkerProcess", start)
        monkeypatch.setattr(crew, "overgrown", lambda workers: None)
        crew.events, where = (
            Oldest(),
            Site(crew.machine("lead", "auto"), tmp_path, tmp_path, Faults()),
        )
        job = Job("transformer", {}, 0, "", None, {}, {}, "weights")
        Pool(crew).run(Task(str(n), where, job, Outcome) for n in range(60))
        return dict(most)

    return run


def test_trials_are_spread_over_the_gpus_and_small_ones_share(on_gpus, host):
    assert on_gpus(15) == {"0": 1, "1": 1, "2": 1}
    assert on_gpus(7) == {"0": 2, "1": 2, "2": 2}
    assert on_gpus(0.5) == {"0": 4, "1": 4, "2": 4}
    assert on_gpus(0.5, gpus_per_trial=0.5) == {"0": 2, "1": 2, "2": 2}
    assert on_gpus(0.5, workers=4) == {"0": 2, "1": 1, "2": 1}
    host({"CUDA_VISIBLE_DEVICES": "5,GPU-a1, 2"})
    assert on_gpus(15) == {"5": 1, "GPU-a1": 1, "2": 1}
    assert on_gpus(7, device="cuda:1") == {"GPU-a1": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "cuda"}, "device cuda: torch sees 0 GPU"),
        ({"gpus_per_trial": 0.5}, "torch sees 0 GPU"),
        ({"device": "gpu"}, "unknown device 'gpu'"),
        ({"gpus_per_trial": 2}, "a share of one GPU"),
        ({"gpus_per_trial": 1, "device": "cpu"}, "contradicts --device cpu"),
        ({"cpus_per_trial": 0}, "must be from 1"),
        # Ray would take these for a wish to start a cluster.
        ({"ray": "local"}, "give a running cluster's HOST:PORT"),
        ({"ray": ""}, "give a running cluster's HOST:PORT"),
        ({"ray": "auto", "device": "cuda:1"}, "Ray chooses each trial's GPU"),
    ],
)
def test_a_wrong_placement_is_refused(study, tmp_path, in_process, monkeypatch, options, message):
    monkeypatch.setattr("swarmsum.models.devices.gpu_memories", dict)
    with pytest.raises(UserError, match=message):
        swarmsum.run(study, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()

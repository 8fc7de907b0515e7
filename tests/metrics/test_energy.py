import numpy as np
import pytest

from swarmsum.metrics.energy import Energy, Meter, combined


@pytest.mark.parametrize(
    ("minutes", "cpu", "gpu_watts", "gpu", "gb", "grams"),
    [(31, 0.16, 189, 1, 15.84, 56.72), (5.17, 0.35, 116, 0.75, 8.8, 5.56)],
)
def test_the_estimate_gives_the_scibert_papers_figures(minutes, cpu, gpu_watts, gpu, gb, grams):
    found = Energy(core_watts=95, gpu_watts=gpu_watts).estimate(minutes / 60, cpu, gpu, gb)
    assert found["estimated_co2e_g"] == pytest.approx(grams, rel=0.002)


def test_the_meter_sees_memory_being_used():
    with Meter(Energy(), "cpu", 1) as meter:
        before, held = meter.read(), np.ones(2**25)
        after = meter.read()
    gained = after["peak_memory_gb"] - before["peak_memory_gb"]
    assert gained == pytest.approx(held.nbytes / 2**30, abs=0.05)
    assert 0 < after["cpu_utilization"] <= 1 and after["estimated_wh"] > before["estimated_wh"]


def test_jobs_add_up_but_for_peaks_and_shares():
    names = "seconds", "peak_memory_gb", "cpu_utilization", "estimated_wh"
    jobs = [dict(zip(names, values, strict=True)) for values in [(1, 2, 1, 5), (3, 1, 0.2, 6)]]
    assert combined([*jobs, {}]) == pytest.approx(dict(zip(names, (4, 2, 0.4, 11), strict=True)))

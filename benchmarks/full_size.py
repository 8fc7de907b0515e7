"""Trains each of the papers' recipes for two steps at its full size, then saves, loads and decodes.

    python -m benchmarks.full_size --data FOLDER [--set paper-scibert:space.encoder=NAME]

This shows that they run, and what memory they need; it says nothing of their quality.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from swarmsum.experiments.limits import cores
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.study import read_study, recipes
from swarmsum.metrics.energy import Energy, Meter


class TwoStepsDone(Exception):
    pass


def run(name: str, overrides: list[str], device: str, examples: int) -> str:
    plan = Plan(read_study(name, overrides), name, ("train", "validation"), gpu=True)
    space, machine, steps = plan.search_space, Machine.choose(plan.model, device, cores()), []
    settings = plan.model.settings_class(**space.settings(space.first_values()))

    def after_a_step(write: Any) -> None:
        steps.append(time.perf_counter())
        if len(steps) == 2:
            raise TwoStepsDone

    model = plan.model(settings, machine.context(offer_checkpoint=after_a_step))
    with Meter(Energy(), machine.device, machine.threads) as meter:
        try:
            model.fit(plan.splits["train"].sample(examples))
        except TwoStepsDone:
            peak = meter.read()
    assert all(each.isfinite().all() for each in model.network.parameters())
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder))
        loaded = plan.model(settings, replace(model.context, device="cpu"))
        loaded.load(Path(folder))
    (summary,) = loaded.summarize(plan.splits["validation"][:1])
    memory = peak.get("gpu_peak_memory_gb", peak["peak_memory_gb"])
    return (
        f"{name}: {model.parameter_count() / 1e6:.1f} million parameters, second step "
        f"{steps[1] - steps[0]:.1f} s, {memory:.1f} GB, decoded {len(summary.split())} words"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--examples", type=int, default=4000, help="enough to fill the vocabulary")
    parser.add_argument("--set", action="append", default=[], metavar="RECIPE:KEY=VALUE")
    parser.add_argument("recipes", nargs="*", default=[n for n in recipes() if "paper-" in n])
    options = parser.parse_args()
    for name in options.recipes:
        own = [each.partition(":")[2] for each in options.set if each.startswith(f"{name}:")]
        overrides = [f"data.path={options.data}", *own]
        print(run(name, overrides, options.device, options.examples), flush=True)


if __name__ == "__main__":
    main()

"""Time and memory until training starts, on a corpus as large as CNN/DailyMail and on a tenth.

    python -m benchmarks.data_scale SAMPLE.jsonl.gz

The sample's articles are repeated under new ids. Each corpus gets two studies and an empty cache.
Memory is the peak of the driver's and its workers' resident sizes together.
"""

import argparse
import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from swarmsum.data.dataset import Dataset
from swarmsum.data.store import Split
from swarmsum.data.writers import write_records
from swarmsum.models.neural.recurrent import RecurrentNetwork
from swarmsum.models.recurrent_models import PointerGenerator

SIZES = {"train": 287_113, "validation": 13_368, "test": 11_490}
SIGNAL = "SWARMSUM_FIRST_STEP"


class Signalling(PointerGenerator):
    """Makes a file when its first batch's gradient is being computed."""

    def build(self, vocabulary_size: int) -> RecurrentNetwork:
        network = super().build(vocabulary_size)
        network.embedding.words.weight.register_hook(lambda _: Path(os.environ[SIGNAL]).touch())
        return network


def write_corpus(sample: Split, folder: Path, share: float) -> None:
    for split, size in SIZES.items():
        repeated = itertools.islice(itertools.cycle(sample), round(size * share))
        rows = (
            {"id": f"{split}-{number}", "article": each.source, "highlights": each.references[0]}
            for number, each in enumerate(repeated)
        )
        write_records(folder / f"{split}.jsonl", rows)


def until_first_step(folder: Path, seed: int) -> tuple[float, float]:
    """Seconds, and gigabytes."""
    study, signal = folder / "study.yaml", folder / f"stepped-{seed}"
    study.write_text(f"data: data\nmodel: benchmarks.data_scale:Signalling\nseed: {seed}")
    command = [sys.executable, "-m", "swarmsum", "run", study, "--out", folder / f"run-{seed}"]
    environment = os.environ | {"SWARMSUM_CACHE": str(folder / "cache"), SIGNAL: str(signal)}
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as driver:
        while not signal.exists():
            if driver.poll() is not None:
                sys.exit(driver.stderr.read())
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [driver, *driver.children()]))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        driver.terminate()
    return seconds, peak / 10**9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1])
    options = parser.parse_args()
    sample = next(iter(Dataset(options.sample).given.values()))
    print("Training articles | First study | Peak memory | Second study")
    for share in options.shares:
        with tempfile.TemporaryDirectory() as name:
            write_corpus(sample, Path(name, "data"), share)
            (first, peak), (second, _) = (until_first_step(Path(name), seed) for seed in (0, 1))
        size = round(SIZES["train"] * share)
        print(f"{size:,} | {first:.0f} s | {peak:.1f} GB | {second:.1f} s", flush=True)


if __name__ == "__main__":
    main()

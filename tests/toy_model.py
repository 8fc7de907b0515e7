"""A summarizer that trains in no time, and misbehaves on request.

It writes as many of the wanted sentence's words as its quality allows, which is best at x = 0.7.
Every call is noted in the folder named by TOY_FOLDER, where files also set off its faults.
"""

import contextlib
import ctypes
import errno
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from swarmsum.models import Settings, Summarizer, setting

NAME = "tests.toy_model:Toy"
_OUTLIVING = []


class ToySettings(Settings):
    x: float = setting(0.2, "train", "Best at 0.7.", ge=0, le=1)
    size: int = setting(1, "train", "The parameter count; larger is better.", ge=1)
    seconds: float = setting(0.0, "train", "How long training takes.")
    is_erratic: bool = setting(False, "train", "It takes a random share of twice that time.")
    luck: float = setting(0.0, "train", "What seed 0 adds to the quality, where x is below 0.3.")
    fails_above: float = setting(2.0, "train", "Raises where x is higher.")
    features: list[str] = setting([], "prepare", "Only `good` helps.")
    padding: int = setting(2, "decode", "Useless words to add.", ge=0)


def note(*event):
    if folder := os.environ.get("TOY_FOLDER"):
        with Path(folder, "events").open("a") as events:
            events.write(json.dumps(event) + "\n")


def events(folder, kind):
    path = folder / "events"
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return [details for name, *details in lines if name == kind]


def armed(fault):
    """True once for each file that is named after the fault."""
    for trigger in Path(os.environ.get("TOY_FOLDER", "none")).glob(f"{fault}*"):
        with contextlib.suppress(FileNotFoundError):  # Another worker has taken it.
            trigger.unlink()
            return True
    return False


def misbehave(prefix=""):
    if armed(f"{prefix}die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if armed(f"{prefix}full-disk"):
        raise OSError(errno.ENOSPC, "No space left on device")
    if armed(f"{prefix}hang"):
        note("child", subprocess.Popen(["sleep", "600"]).pid)
        ctypes.PyDLL(None).sleep(600)  # Holds the interpreter's lock, as stuck native code may.
    if armed(f"{prefix}grow"):
        hoard = b"x" * 2**30
        time.sleep(len(hoard))
    if armed(f"{prefix}no-memory"):
        raise MemoryError


def fragment_the_heap(model):
    """Half a gigabyte, in pieces that lie between others which outlive the model."""
    model.pieces = []
    for _ in range(2**13):
        model.pieces.append(b"x" * (2**16 + len(model.pieces)))
        _OUTLIVING.append(bytearray(1000))


class Toy(Summarizer):
    settings_class = ToySettings

    @classmethod
    def default_space(cls, setup):
        return {"x": {"low": 0, "high": 1}, "padding": [0, 2, 4]}

    def fit(self, train):
        settings, seed = self.settings, self.context.seed
        note("fit", settings.x, seed, len(train), os.getpid(), self.context.threads)
        print("a model may print")
        misbehave()
        if armed("fragment"):
            fragment_the_heap(self)
        if settings.x > settings.fails_above:
            raise RuntimeError("x is too high")
        best = (
            0.9 - abs(settings.x - 0.7) - 0.2 / settings.size + 0.1 * ("good" in settings.features)
        )
        best += settings.luck * (seed == 0 and settings.x < 0.3)
        done = int((self.context.checkpoint / "step").read_text()) if self.context.checkpoint else 0
        pace = random.uniform(0, 2) if settings.is_erratic else 1
        self.quality = best
        for step in range(done + 1, 10):
            note("step", settings.x, seed, step, os.environ.get("CUDA_VISIBLE_DEVICES"))
            misbehave(f"at-{step}-")
            time.sleep(pace * settings.seconds / 9)
            self.quality = best * (0.8 + 0.2 * step / 9)
            if self.context.report(step / 9, {"loss": 1 / step}) == "stop":
                return
            self.context.offer_checkpoint(lambda to, n=step: (to / "step").write_text(str(n)))

    def summarize(self, examples):
        note("summarize", sorted({example.id.partition("-")[0] for example in examples}))
        summaries = []
        for example in examples:
            rng = random.Random(example.source)
            words = example.source[example.source.find("We show") :].split()[:7]
            kept = [word for word in words if rng.random() < self.quality]
            summaries.append(" ".join(kept + ["um"] * self.settings.padding))
        return summaries

    def save(self, folder):
        (folder / "quality.json").write_text(json.dumps(self.quality))

    def load(self, folder):
        self.quality = json.loads((folder / "quality.json").read_text())

    def parameter_count(self):
        return self.settings.size

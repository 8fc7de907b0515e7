"""The one kind of work: train a model, unless its weights exist, and score it on a split."""

import json
import tempfile
import time
import uuid
import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from swarmsum.data.groups import groups_of
from swarmsum.data.store import Split
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import BASELINES, model_class
from swarmsum.files import PARTIAL, atomic, digest, remembered
from swarmsum.metrics.energy import Energy, Meter, Usage
from swarmsum.metrics.scoring import Scoring, totals
from swarmsum.metrics.uncertainty import intervals
from swarmsum.models.base import Summarizer, Verdict

TRAINING_RECORD = "training.json"
SAMPLES = 5
_LOSSES_KEPT, _VALIDATION_LOSSES = 100, 6
# Raise this whenever a baseline would get other scores on the same examples.
_BASELINES_VERSION = 1

Judge = Callable[[int, dict[str, float]], Verdict]
"""Is told a rung's index and the scores there."""
Progress = Callable[[float, Mapping[str, float]], None]


@dataclass(frozen=True)
class Job:
    model: str
    settings: dict[str, Any]
    seed: int
    train: str
    """A split's fingerprint, as is the next."""
    scored: str | None
    scoring: dict[str, Any]
    energy: dict[str, float]
    weights: str
    """The name under which the trained model is kept: a digest of all that training depends on."""
    rungs: list[float] = field(default_factory=list)
    """The shares of training at which the model is scored, and may be stopped."""
    deadline: float | None = None
    """The time, in seconds since 1970, at which training ends wherever it is."""
    watched: str | None = None
    """A split's fingerprint. The loss on it is noted a few times during training."""
    by: str | None = None
    """A column, for whose values scores are also given apart."""


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, list[float]] = field(default_factory=dict)
    samples: list[str] = field(default_factory=list)
    """The summaries of the first examples."""
    groups: dict[str, dict[str, float]] = field(default_factory=dict)
    weights: str = ""
    trained: float = 1.0
    """The share of training done: below 1 if the deadline or the judge ended it."""
    stopped: bool = False
    """The judge ended it, so there are neither weights nor scores."""
    usage: Usage = field(default_factory=dict)
    error: str | None = None


def execute(
    job: Job,
    machine: Machine,
    store: Path,
    judge: Judge = lambda rung, scores: "continue",
    on_progress: Progress = lambda fraction, losses: None,
    cause_of: Callable[[Exception], str] | None = None,
) -> Outcome:
    """`store` is the folder of trained weights. With `cause_of`, an error becomes an outcome."""
    with Meter(Energy(**job.energy), machine.device, machine.threads) as meter:
        try:
            outcome = _execute(job, machine, store, judge, on_progress, meter)
        except Exception as error:
            if cause_of is None:
                raise
            outcome = Outcome(error=cause_of(error))
        return replace(outcome, usage=meter.read())


def _execute(
    job: Job, machine: Machine, store: Path, judge: Judge, on_progress: Progress, meter: Meter
) -> Outcome:
    kind = model_class(job.model)
    model = kind(kind.settings_class(**job.settings), machine.context(seed=job.seed))
    folder = store / job.weights
    store.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            model.load(folder)
        else:
            watch = _Watch(job, model, judge, on_progress)
            with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=store) as scratch:
                model.context = replace(model.context, checkpoints=Path(scratch), report=watch)
                model.fit(Split(job.train))
            if watch.stopped:
                return Outcome(trained=watch.trained, stopped=True)
            if watch.trained < 1:  # These aren't the weights that the name stands for.
                folder = store / f"{job.weights}-{uuid.uuid4().hex[:8]}"
            costs = _costs(meter.read()) | {"train-seconds": watch.seconds()}
            _save(model, folder, {"trained": watch.trained, "costs": costs, "losses": watch.losses})
    training = json.loads((folder / TRAINING_RECORD).read_bytes())
    if job.model in BASELINES:  # Every study on the same data would repeat this.
        name = digest(job.model, job.settings, job.scored, job.scoring, job.by, _BASELINES_VERSION)
        scored = Outcome(**remembered("baselines", name, lambda: asdict(_score(model, job))))
    else:
        scored = _score(model, job)
    scores = scored.scores | training["costs"] | {"parameters": model.parameter_count()}
    return replace(scored, scores=scores, weights=folder.name, trained=training["trained"])


def _costs(usage: Usage) -> dict[str, float]:
    """Of training, so that a trial which reuses weights doesn't seem cheaper."""
    memory = usage.get("gpu_peak_memory_gb", usage["peak_memory_gb"])
    return {
        "peak-memory": memory,
        "energy": usage["estimated_wh"],
        "carbon": usage["estimated_co2e_g"],
    }


class _Watch:
    """The context's `report`: it notes losses, scores each rung, and keeps the deadline."""

    def __init__(
        self, job: Job, model: Summarizer[Any], judge: Judge, on_progress: Progress
    ) -> None:
        self._job, self._model, self._judge, self._on_progress = job, model, judge, on_progress
        self._next_rung, self._started = 0, time.perf_counter()
        self.trained, self.stopped = 1.0, False
        self.losses: dict[str, list[tuple[float, float]]] = {"training": [], "validation": []}

    def seconds(self) -> float:
        """Spent on training itself."""
        return time.perf_counter() - self._started

    def __call__(self, fraction: float, losses: Mapping[str, float]) -> Verdict:
        self._on_progress(fraction, losses)
        self._note(fraction, losses)
        if fraction >= 1:
            return "continue"
        passed = range(self._next_rung, sum(rung <= fraction for rung in self._job.rungs))
        if passed:
            scores = _score(self._model, self._job).scores
            self._started += scores["decode-seconds"]
            self._next_rung = passed.stop
            self.stopped = any(self._judge(rung, scores) == "stop" for rung in passed)
        if self.stopped or (self._job.deadline and time.time() > self._job.deadline):
            self.trained = fraction
            return "stop"
        return "continue"

    def _note(self, fraction: float, losses: Mapping[str, float]) -> None:
        training, validation = self.losses.values()
        if "loss" in losses and fraction * _LOSSES_KEPT >= len(training):
            training.append((float(fraction), float(losses["loss"])))
        if self._job.watched and fraction * _VALIDATION_LOSSES >= len(validation) + 1:
            paused = time.perf_counter()
            loss = self._model.validation_loss(Split(self._job.watched), fraction)
            validation += [] if loss is None else [(float(fraction), float(loss))]
            self._started += time.perf_counter() - paused


def _save(model: Summarizer[Any], folder: Path, training: dict[str, Any]) -> None:
    with atomic(folder) as partial:
        partial.mkdir()
        model.save(partial)
        (partial / TRAINING_RECORD).write_text(json.dumps(training))


def _score(model: Summarizer[Any], job: Job) -> Outcome:
    if job.scored is None:
        return Outcome()
    started, examples = time.perf_counter(), list(Split(job.scored))
    summaries = model.summarize(examples)
    with warnings.catch_warnings():
        # The driver has said it once, for the whole study.
        warnings.filterwarnings("ignore", "ROUGE's standard tokenizer")
        measures = Scoring(**job.scoring).measure(summaries, examples, model.context.device)
    bounds, seconds = intervals(measures), time.perf_counter() - started
    groups = {
        value: totals({name: each.of_rows(rows) for name, each in measures.items()})
        | {"examples": len(rows)}
        for value, rows in (groups_of(examples, job.by) if job.by else {}).items()
    }
    scores = totals(measures) | {"decode-seconds": seconds}
    return Outcome(scores, bounds, summaries[:SAMPLES], groups)

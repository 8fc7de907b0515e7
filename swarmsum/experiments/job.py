"""The one kind of work: train a model, unless its weights exist, and score it on a split."""

import json
import tempfile
import time
import uuid
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from swarmsum.data.store import Split
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.study import Rouge
from swarmsum.files import PARTIAL, atomic, digest
from swarmsum.metrics.summary import example_scores, mean_scores
from swarmsum.models.base import Summarizer, Verdict

TRAINING_RECORD = "training.json"
Judge = Callable[[int, dict[str, float]], Verdict]
"""Is told a rung's index and the scores there."""


@dataclass(frozen=True)
class Job:
    model: str
    settings: dict[str, Any]
    seed: int
    train: str
    """A split's fingerprint, as is the next."""
    scored: str | None
    rouge: dict[str, Any]
    weights: str
    """The name under which the trained model is kept: a digest of all that training depends on."""
    rungs: list[float] = field(default_factory=list)
    """The shares of training at which the model is scored, and may be stopped."""
    deadline: float | None = None
    """The time, in seconds since 1970, at which training ends wherever it is."""

    @classmethod
    def of(
        cls,
        model: str,
        settings: dict[str, Any],
        trained_by: Mapping[str, Any],
        seed: int,
        train: Split,
        scored: Split | None,
        rouge: Rouge,
    ) -> "Job":
        weights = digest(model, trained_by, seed, train.fingerprint)
        scored_on = None if scored is None else scored.fingerprint
        return cls(model, settings, seed, train.fingerprint, scored_on, rouge.model_dump(), weights)


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float] = field(default_factory=dict)
    weights: str = ""
    trained: float = 1.0
    """The share of training done: below 1 if the deadline or the judge ended it."""
    stopped: bool = False
    """The judge ended it, so there are neither weights nor scores."""
    sample: str = ""
    """The summary of the first example."""
    error: str | None = None


def execute(
    job: Job,
    machine: Machine,
    store: Path,
    judge: Judge = lambda rung, scores: "continue",
    on_progress: Callable[[float, Mapping[str, float]], None] = lambda fraction, losses: None,
) -> Outcome:
    """`store` is the folder that holds trained weights."""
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
            _save(model, folder, {"trained": watch.trained, "seconds": watch.seconds()})
    training = json.loads((folder / TRAINING_RECORD).read_bytes())
    scores, sample = _score(model, job)
    scores |= {"train-seconds": training["seconds"], "parameters": model.parameter_count()}
    return Outcome(scores, folder.name, training["trained"], sample=sample)


class _Watch:
    """The context's `report`: it scores the model at each rung, and keeps the deadline."""

    def __init__(
        self,
        job: Job,
        model: Summarizer[Any],
        judge: Judge,
        on_progress: Callable[[float, Mapping[str, float]], None],
    ) -> None:
        self._job, self._model, self._judge, self._on_progress = job, model, judge, on_progress
        self._next_rung, self._started = 0, time.perf_counter()
        self.trained, self.stopped = 1.0, False

    def seconds(self) -> float:
        """Spent on training itself."""
        return time.perf_counter() - self._started

    def __call__(self, fraction: float, losses: Mapping[str, float]) -> Verdict:
        self._on_progress(fraction, losses)
        if fraction >= 1:
            return "continue"
        passed = range(self._next_rung, sum(rung <= fraction for rung in self._job.rungs))
        if passed:
            scores = _score(self._model, self._job)[0]
            self._started += scores["decode-seconds"]
            self._next_rung = passed.stop
            self.stopped = any(self._judge(rung, scores) == "stop" for rung in passed)
        if self.stopped or (self._job.deadline and time.time() > self._job.deadline):
            self.trained = fraction
            return "stop"
        return "continue"


def _save(model: Summarizer[Any], folder: Path, training: dict[str, float]) -> None:
    with atomic(folder) as partial:
        partial.mkdir()
        model.save(partial)
        (partial / TRAINING_RECORD).write_text(json.dumps(training))


def _score(model: Summarizer[Any], job: Job) -> tuple[dict[str, float], str]:
    if job.scored is None:
        return {}, ""
    started, examples = time.perf_counter(), list(Split(job.scored))
    summaries = model.summarize(examples)
    with warnings.catch_warnings():
        # The driver has said it once, for the whole study.
        warnings.filterwarnings("ignore", "ROUGE's standard tokenizer")
        scores = example_scores(summaries, [each.references for each in examples], **job.rouge)
    return mean_scores(scores) | {"decode-seconds": time.perf_counter() - started}, summaries[0]

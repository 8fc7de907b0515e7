"""The one kind of work: train a model, unless its weights exist, and score it on a split."""

import json
import time
import uuid
import warnings
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from swarmsum.data.groups import groups_of
from swarmsum.data.store import Split
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import BASELINES, model_class
from swarmsum.experiments.supervisor import Supervisor
from swarmsum.experiments.watch import Watch
from swarmsum.files import atomic, digest, remembered
from swarmsum.metrics.energy import Energy, Meter, Usage
from swarmsum.metrics.scoring import Scoring, totals
from swarmsum.metrics.uncertainty import intervals
from swarmsum.models.base import Summarizer

TRAINING_RECORD = "training.json"
SAMPLES = 5
# Raise this whenever a baseline would get other scores on the same examples.
_BASELINES_VERSION = 1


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
    may_reuse: bool = True
    """Otherwise it trains, and passes its rungs, even if the weights exist."""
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
    job: Job, machine: Machine, store: Path, supervisor: Supervisor | None = None
) -> Outcome:
    """`store` is the folder of trained weights."""
    supervisor = supervisor or Supervisor()
    with Meter(Energy(**job.energy), machine.device, machine.threads) as meter:
        try:
            return _execute(job, machine, store, supervisor, meter)
        except Exception as error:
            return Outcome(error=supervisor.cause_of(error), usage=meter.read())


def _execute(
    job: Job, machine: Machine, store: Path, supervisor: Supervisor, meter: Meter
) -> Outcome:
    kind, context = model_class(job.model), machine.context(seed=job.seed, pulse=supervisor.pulse)
    model = kind(kind.settings_class(**job.settings), context)
    limits = job.rungs, job.deadline, job.watched
    watch = Watch(model, supervisor, meter, lambda: _score(model, job).scores, *limits)
    folder = store / job.weights
    store.mkdir(parents=True, exist_ok=True)
    with _turn_at(folder, supervisor):
        if job.may_reuse and folder.exists():
            model.load(folder)
        else:
            watch.fit(Split(job.train))
            if watch.stopped:
                return Outcome(trained=watch.trained, stopped=True, usage=watch.usage())
            if watch.trained < 1:  # These aren't the weights that the name stands for.
                folder = store / f"{job.weights}-{uuid.uuid4().hex[:8]}"
            costs = _costs(watch.usage()) | {"train-seconds": watch.seconds()}
            _save(model, folder, {"trained": watch.trained, "costs": costs, "losses": watch.losses})
        training = json.loads((folder / TRAINING_RECORD).read_bytes())
    if job.model in BASELINES:  # Every study on the same data would repeat this.
        name = digest(job.model, job.settings, job.scored, job.scoring, job.by, _BASELINES_VERSION)
        scored = Outcome(**remembered("baselines", name, lambda: asdict(_score(model, job))))
    else:
        scored = _score(model, job)
    scores = scored.scores | training["costs"] | {"parameters": model.parameter_count()}
    trained, usage = training["trained"], watch.usage()
    return replace(scored, scores=scores, weights=folder.name, trained=trained, usage=usage)


def _turn_at(weights: Path, supervisor: Supervisor) -> AbstractContextManager[Any]:
    """Waiting for another worker, which trains the same weights, is no hang."""
    lock = FileLock(f"{weights}.lock", timeout=0.2)
    while True:
        with suppress(Timeout):
            return lock.acquire()
        supervisor.pulse()


def _costs(usage: Usage) -> dict[str, float]:
    """Of training, so that a trial which reuses weights doesn't seem cheaper."""
    memory = usage.get("gpu_peak_memory_gb", usage["peak_memory_gb"])
    return {
        "peak-memory": memory,
        "energy": usage["estimated_wh"],
        "carbon": usage["estimated_co2e_g"],
    }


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

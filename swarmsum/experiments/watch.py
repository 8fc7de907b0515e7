"""Following a training: its losses, its rungs, its deadline and its checkpoints."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from swarmsum.data.store import Split
from swarmsum.experiments.supervisor import Supervisor
from swarmsum.files import atomic
from swarmsum.metrics.energy import Meter, Usage, combined
from swarmsum.models.base import Summarizer, Verdict

LAST_CHECKPOINT = "last"
_LOSSES_KEPT, _VALIDATION_LOSSES = 100, 6


@dataclass
class _Past:
    """What the attempts before this one have done, up to their last checkpoint."""

    seconds: float = 0.0
    usage: Usage = field(default_factory=dict)
    rungs: int = 0
    losses: dict[str, list[Any]] = field(default_factory=lambda: {"training": [], "validation": []})


@dataclass
class Watch:
    model: Summarizer[Any]
    supervisor: Supervisor
    meter: Meter
    score: Callable[[], dict[str, float]]
    rungs: Sequence[float]
    deadline: float | None
    watched: str | None
    trained: float = 1.0
    stopped: bool = False
    _past: _Past = field(default_factory=_Past)

    def fit(self, train: Split) -> None:
        folder, checkpoint = self.supervisor.checkpoints, None
        if folder and (folder / LAST_CHECKPOINT).exists():
            self._past = _Past(**json.loads((folder / LAST_CHECKPOINT / "past.json").read_bytes()))
            checkpoint = folder / LAST_CHECKPOINT / "model"
        self.losses, self._next_rung = self._past.losses, self._past.rungs
        self._started = time.perf_counter() - self._past.seconds
        self.model.context = replace(
            self.model.context,
            report=self._report,
            offer_checkpoint=self._offer,
            checkpoint=checkpoint,
        )
        self.model.fit(train)
        self.supervisor.pulse(can_save=False)

    def seconds(self) -> float:
        """Spent on training itself."""
        return time.perf_counter() - self._started

    def usage(self) -> Usage:
        now = self.meter.read()
        return combined([self._past.usage, now]) if self._past.usage else now

    def _report(self, fraction: float, losses: Mapping[str, float]) -> Verdict:
        self.supervisor.progress(fraction, losses)
        self._note(fraction, losses)
        if fraction >= 1:
            return "continue"
        passed = range(self._next_rung, sum(rung <= fraction for rung in self.rungs))
        if passed:
            self.supervisor.pulse(can_save=False)
            scores = self.score()
            self._started += scores["decode-seconds"]
            self._next_rung = passed.stop
            self.stopped = any(self.supervisor.judge(rung, scores) == "stop" for rung in passed)
        if self.stopped or (self.deadline and time.time() > self.deadline):
            self.trained = fraction
            return "stop"
        return "continue"

    def _note(self, fraction: float, losses: Mapping[str, float]) -> None:
        training, validation = self.losses.values()
        if "loss" in losses and fraction * _LOSSES_KEPT >= len(training):
            training.append((float(fraction), float(losses["loss"])))
        if self.watched and fraction * _VALIDATION_LOSSES >= len(validation) + 1:
            paused = time.perf_counter()
            loss = self.model.validation_loss(Split(self.watched), fraction)
            validation += [] if loss is None else [(float(fraction), float(loss))]
            self._started += time.perf_counter() - paused

    def _offer(self, write: Callable[[Path], None]) -> None:
        supervisor = self.supervisor
        supervisor.pulse(can_save=True)
        if not (supervisor.checkpoints and supervisor.wants_checkpoint()):
            return
        paused = time.perf_counter()
        past = _Past(self.seconds(), self.usage(), self._next_rung, self.losses)
        with atomic(supervisor.checkpoints / LAST_CHECKPOINT) as partial:
            (partial / "model").mkdir(parents=True)
            write(partial / "model")
            (partial / "past.json").write_text(json.dumps(asdict(past)))
        supervisor.note_checkpoint()
        self._started += time.perf_counter() - paused

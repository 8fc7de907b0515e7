"""Time: how much is spent and left, and how much of it the end of a run needs."""

import datetime
import logging
import math
import time
from collections.abc import Callable, Sequence

from optuna.trial import FrozenTrial

from swarmsum.experiments.plan import Plan

log = logging.getLogger(__name__)

_MARGIN = 1.15
_SECONDS_TO_CLOSE = 4.0


def clock_text(seconds: float) -> str:
    return str(datetime.timedelta(seconds=max(round(seconds), 0))).removeprefix("0:")


class Schedule:
    def __init__(
        self, plan: Plan, workers: Callable[[], int], began: float, cell: str = ""
    ) -> None:
        """`began` is this command's start, moved back by the time that earlier ones have spent."""
        self._cell = cell
        self._began, self.workers, self._search = began, workers, plan.study.search
        self._allowed = 60 * (plan.budget.minutes or math.inf)
        sizes = {name: len(split) for name, split in plan.splits.items()}
        trained = min(self._search.train_examples or math.inf, sizes["train"])
        scored = min(self._search.validation_examples or math.inf, sizes["validation"])
        self._train_ratio = sizes["train"] / trained
        self._validation_ratio = sizes["validation"] / scored
        self._test_ratio = sizes.get("test", 0) / scored

    def announce(self, news: str) -> None:
        log.info(self.named(news))

    def named(self, text: str) -> str:
        return f"{self._cell}: {text}" if self._cell else text

    def spent(self) -> float:
        return time.time() - self._began

    def left(self) -> float:
        return self._allowed - self.spent()

    def deadline(self, seconds_from_now: float) -> float | None:
        return time.time() + seconds_from_now if math.isfinite(seconds_from_now) else None

    def closing_seconds(self, finalists: Sequence[FrozenTrial]) -> float:
        """From the end of the last training to the end of the command."""
        decoding = max(trial.user_attrs["scores"]["decode-seconds"] for trial in finalists)
        return _MARGIN * decoding * (self._validation_ratio + self._test_ratio) + _SECONDS_TO_CLOSE

    def finals_seconds(self, finalists: Sequence[FrozenTrial], count: int, seeds: int) -> float:
        """To retrain the first `count` finalists on that many seeds, and close."""
        scores = [trial.user_attrs["scores"] for trial in finalists[:count]]
        training = max((each["train-seconds"] for each in scores), default=0) * self._train_ratio
        scoring = max((each["decode-seconds"] for each in scores), default=0)
        rounds = math.ceil(len(scores) * seeds / self.workers())
        between = max(rounds - 1, 0) * scoring * self._validation_ratio
        return _MARGIN * (rounds * training + between) + self.closing_seconds(finalists)

    def finals(self, finalists: Sequence[FrozenTrial], seconds: float) -> tuple[int, int]:
        """The most finalists and seeds that fit in so many seconds. Seeds are given up first."""
        most = len(finalists) if self._search.fresh_seeds else 0
        shapes = [(most, seeds) for seeds in range(self._search.fresh_seeds, 1, -1)]
        shapes += [(count, 1) for count in range(most, 0, -1)]
        fitting = (shape for shape in shapes if self.finals_seconds(finalists, *shape) <= seconds)
        return next(fitting, (0, 0))

    def reserved_seconds(self, finalists: Sequence[FrozenTrial]) -> float:
        """What the search must leave for the finals: half of the time, or enough for one model."""
        if not finalists:
            share = 0.5 if self._search.fresh_seeds else 0.1
            return share * self.left() if math.isfinite(self._allowed) else 0.0
        count, seeds = self.finals(finalists, self._allowed / 2)
        if not count and self._train_ratio > 1 and self._search.fresh_seeds:
            count, seeds = self.finals(finalists[:1], self.left())[0], 1
        # A trial that the deadline stops still takes a moment to end.
        ending = 2 * finalists[0].user_attrs["scores"]["decode-seconds"] + 1
        return self.finals_seconds(finalists, count, seeds) + ending

"""The search: trials are asked for, become jobs, and are told their results.

It holds samples of the training and validation data, and no way to reach the test data.
"""

import math
import statistics
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from swarmsum.errors import UserError
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.knowledge import Lagged, Latest
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.ranking import Standings
from swarmsum.experiments.records.ledger import Ledger
from swarmsum.experiments.schedule import Schedule, clock_text
from swarmsum.experiments.workers.pool import Site, Task, Tasks
from swarmsum.models.base import Verdict
from swarmsum.optimizers.sampler import SeededSampler

SECONDS = "seconds"
"""The study's attribute that holds the time spent on it."""
_FAILURES_AT_START = 5
_FRONT_WITH_WEIGHTS = 8


class Search:
    def __init__(
        self, plan: Plan, folder: RunFolder, ledger: Ledger, schedule: Schedule, site: Site
    ) -> None:
        self._plan, self._folder, self._ledger, self._study = plan, folder, ledger, ledger.study
        self._schedule, self._site = schedule, site
        self._options = options = plan.study.search
        self._objectives = plan.objectives
        self.train = plan.splits["train"].sample(options.train_examples)
        self._validation = plan.splits["validation"].sample(options.validation_examples)
        by_quality_alone = len(self._objectives) == 1 and self._objectives[0].is_known_early
        self._stops_early = options.early_stopping and by_quality_alone and plan.searches
        self._running: dict[int, tuple[Job, float]] = {}
        self._failed: list[int] = []

        ledger.resume()
        trials, window = ledger.trials(), folder.record()["window"]
        self._imported = sum("from" in trial.user_attrs for trial in trials)
        self._next_number = sum(trial.state != TrialState.WAITING for trial in trials)
        self._seconds = deque(
            (t.user_attrs[SECONDS] for t in trials if SECONDS in t.user_attrs), 50
        )
        self._standings = Standings.of(self._study)
        rules = self._study.directions, options.halving_factor
        self._known = Lagged(*rules, window, self._imported) if window else Latest(*rules)
        for trial in trials:
            self._known.add(trial)

    def tasks(self) -> Tasks:
        interrupted = deque(trial.number for trial in self._ledger.trials(TrialState.RUNNING))
        while True:
            number = interrupted[0] if interrupted else self._next_number
            is_due = self._known.is_ready_for(number) and (interrupted or self._may_ask())
            if not is_due and not self._running:
                break
            if not is_due or len(self._running) >= self._schedule.workers():
                yield None
                continue
            trial = optuna.Trial(self._study, interrupted.popleft()) if interrupted else self._ask()
            try:
                task = self._task(trial)
            except UpdateFinishedTrialError:
                self._known.add(self._ledger.trial(trial.number))
            else:
                yield task
        if not self._standings:
            raise self._hopeless()

    def _finalists(self) -> list[FrozenTrial]:
        return self._standings.finalists(self._options.finalists)

    def _asked(self) -> int:
        return self._next_number - self._imported

    def _seconds_to_search(self) -> float:
        return self._schedule.left() - self._schedule.reserved_seconds(self._finalists())

    def _typical_seconds(self) -> float:
        return statistics.fmean(self._seconds or [0])

    def _may_ask(self) -> bool:
        if self._asked() >= (self._plan.budget.trials or math.inf):
            return False
        if not self._standings:
            last = math.inf if self._known.last_known is None else self._known.last_known
            return sum(number <= last for number in self._failed) < _FAILURES_AT_START
        return self._seconds_to_search() > self._typical_seconds()

    def _ask(self) -> optuna.Trial:
        pinned = self._pinned_params()
        if pinned and not self._ledger.trials(TrialState.WAITING):
            self._study.enqueue_trial(pinned)
        self._next_number += 1
        return self._study.ask()

    def _pinned_params(self) -> dict[str, Any] | None:
        """The first trial is the defaults. Now and then, one varies only the best's decoding."""
        search_space, asked = self._plan.search_space, self._asked()
        if not asked:
            defaults = search_space.space.flatten(search_space.first_values())
            is_tried = any(each.params == defaults for each in self._ledger.trials())
            return None if is_tried else defaults
        every, best = self._options.decode_only_every, self._known.standings.finalists(1)
        if not every or (asked + 1) % every or not best:
            return None
        values = search_space.space.nearest(best[0].user_attrs["settings"])
        trained_by = search_space.settings_class.before_decoding(values)
        return search_space.space.flatten(trained_by) if trained_by != values else None

    def _task(self, trial: optuna.Trial) -> Task:
        sampler, known, number = self._study.sampler, self._known, trial.number
        assert isinstance(sampler, SeededSampler)
        with self._ledger.knowing_up_to(known.last_known):
            settings = self._plan.search_space.settings(sampler.suggest(trial))
        trial.set_user_attr("settings", settings)
        self._ledger.share(number)
        job = self._plan.job(settings, self._plan.study.seed, self.train, self._validation)
        is_judged = self._stops_early and job.weights not in known.standings.weights
        job = replace(
            job,
            rungs=known.halving.rungs if is_judged else [],
            # Whether another trial has just trained the same weights is a matter of timing.
            may_reuse=not (is_judged and isinstance(known, Lagged)),
            deadline=self._schedule.deadline(self._seconds_to_search()),
            scoring=self._plan.search_scoring.model_dump(),
            watched=None if self._options.fresh_seeds else self._plan.watched,
            by=None,
        )
        self._running[number] = job, time.monotonic()
        is_behind = known.judge_of(number)

        def judge(rung: int, scores: dict[str, float]) -> Verdict:
            value = self._objectives[0].value(scores)
            try:
                self._ledger.report(number, known.halving.steps[rung], value)
            except UpdateFinishedTrialError:
                return "stop"
            return "stop" if is_behind(rung, value) and number > self._imported else "continue"

        name = self._schedule.named(f"trial {number}")
        return Task(name, self._site, job, lambda outcome: self._finish(trial, outcome), judge)

    def _finish(self, trial: optuna.Trial, outcome: Outcome) -> None:
        _, started = self._running.pop(trial.number)
        self._seconds.append(time.monotonic() - started)
        self._ledger.follow(trial.number)
        news = "ended from elsewhere, such as optuna-dashboard"
        with suppress(UpdateFinishedTrialError):
            news = self._record(trial, outcome)
        self._ledger.commit(trial.number)
        finished = self._ledger.trial(trial.number)
        self._standings.add(finished)
        self._known.add(finished)
        self._report(trial.number, news)
        running = {job.weights for job, _ in self._running.values()}
        known_best = {each.user_attrs["weights"] for each in self._known.standings.finalists(1)}
        self._folder.keep_weights(self.weights_in_use() | known_best, running)

    def _record(self, trial: optuna.Trial, outcome: Outcome) -> str:
        trial.set_user_attr(SECONDS, self._seconds[-1])
        trial.set_user_attr("usage", outcome.usage)
        self._study.set_user_attr(SECONDS, self._schedule.spent())
        # A model that the deadline cut short counts only if there would be no winner without it.
        overdue = outcome.trained < 1 and self._standings
        if outcome.error:
            trial.set_user_attr("cause", outcome.error)
            self._study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            self._failed.append(trial.number)
            news = f"failed: {outcome.error}"
        elif outcome.stopped or overdue:
            by = "successive halving" if outcome.stopped else "the deadline"
            news = f"stopped by {by} at {outcome.trained:.0%} of its training"
            trial.set_user_attr("cause", news)
            self._study.tell(trial, state=TrialState.PRUNED, skip_if_finished=True)
        else:
            trial.set_user_attr("scores", outcome.scores)
            trial.set_user_attr("weights", outcome.weights)
            values = [objective.value(outcome.scores) for objective in self._objectives]
            self._study.tell(trial, values, skip_if_finished=True)
            news = ", ".join(
                f"{o.name} {v:.2f}" for o, v in zip(self._objectives, values, strict=True)
            )
        return news

    def weights_in_use(self) -> set[str]:
        count = max(self._options.finalists, _FRONT_WITH_WEIGHTS * (len(self._objectives) > 1))
        return {trial.user_attrs["weights"] for trial in self._standings.finalists(count)}

    def _report(self, number: int, news: str) -> None:
        done, total = self._asked() - len(self._running), self._plan.budget.trials
        parts = [f"[{done}/{total}]" if total else f"[{done}]", f"trial {number}: {news};"]
        if finalists := self._finalists():
            rounds = ((total or math.inf) - done) / self._schedule.workers()
            searching = rounds * self._typical_seconds()
            seconds = searching + self._schedule.reserved_seconds(finalists)
            parts.append(f"best {finalists[0].values[0]:.2f};")
            parts.append(f"about {clock_text(min(seconds, self._schedule.left()))} left")
        self._schedule.announce(" ".join(parts).rstrip(";"))

    def _hopeless(self) -> UserError:
        causes = [trial.user_attrs.get("cause", "unknown") for trial in self._ledger.trials()]
        listed = "".join(f"\n  {cause}" for cause in list(dict.fromkeys(causes))[:5])
        return UserError(f"{self._folder.name}: no trial has succeeded, so the run stops:{listed}")

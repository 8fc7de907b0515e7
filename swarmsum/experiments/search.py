"""The search: trials are asked for, become jobs, and are told their results.

It holds samples of the training and validation data, and no way to reach the test data.
"""

import math
import statistics
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from swarmsum.errors import UserError
from swarmsum.experiments import ranking
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.halving import Halving
from swarmsum.experiments.job import Job, Outcome
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.pool import Site, Task, Tasks
from swarmsum.experiments.schedule import Schedule, clock_text
from swarmsum.models.base import Verdict
from swarmsum.optimizers.sampler import SeededSampler

SECONDS = "seconds"
"""The study's attribute that holds the time spent on it."""
_FAILURES_AT_START = 5


class Search:
    def __init__(
        self, plan: Plan, folder: RunFolder, study: optuna.Study, schedule: Schedule, site: Site
    ) -> None:
        self._plan, self._folder, self._study = plan, folder, study
        self._schedule, self._site = schedule, site
        self._options = options = plan.study.search
        self._objectives = plan.objectives
        self.train = plan.splits["train"].sample(options.train_examples)
        self._validation = plan.splits["validation"].sample(options.validation_examples)
        by_quality_alone = len(self._objectives) == 1 and self._objectives[0].is_known_early
        stops_early = options.early_stopping and by_quality_alone and plan.searches
        self._halving = Halving(options.halving_factor) if stops_early else None
        self._imported = sum("from" in trial.user_attrs for trial in self._trials())
        self._running: dict[int, tuple[Job, float]] = {}
        self._failures = 0

    def tasks(self) -> Tasks:
        interrupted = self._trials(TrialState.RUNNING)
        while (is_due := bool(interrupted) or self._may_ask()) or self._running:
            if not is_due or len(self._running) == self._schedule.workers:
                yield None
                continue
            with suppress(UpdateFinishedTrialError):
                redone = interrupted and optuna.Trial(self._study, interrupted.pop(0)._trial_id)
                yield self._task(redone or self._ask())
        if not ranking.scored(self._study):
            raise self._hopeless()

    def _trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self._study.get_trials(deepcopy=False, states=states or None)

    def _finalists(self) -> list[FrozenTrial]:
        return ranking.finalists(self._study, self._options.finalists)

    def _asked(self) -> int:
        return len(self._trials()) - len(self._trials(TrialState.WAITING)) - self._imported

    def _seconds_to_search(self) -> float:
        return self._schedule.left() - self._schedule.reserved_seconds(self._finalists())

    def _typical_seconds(self) -> float:
        seconds = [trial.user_attrs.get(SECONDS) for trial in self._trials()[-50:]]
        return statistics.fmean([each for each in seconds if each is not None] or [0])

    def _may_ask(self) -> bool:
        if self._asked() >= (self._plan.budget.trials or math.inf):
            return False
        if not ranking.scored(self._study):
            return self._failures < _FAILURES_AT_START
        return self._seconds_to_search() > self._typical_seconds()

    def _ask(self) -> optuna.Trial:
        pinned = None if self._trials(TrialState.WAITING) else self._pinned_params()
        if pinned:
            self._study.enqueue_trial(pinned)
        return self._study.ask()

    def _pinned_params(self) -> dict[str, Any] | None:
        """The first trial is the defaults. Now and then, one varies only the best's decoding."""
        search_space, asked = self._plan.search_space, self._asked()
        if not asked:
            defaults = search_space.space.flatten(search_space.first_values())
            return None if any(each.params == defaults for each in self._trials()) else defaults
        every, best = self._options.decode_only_every, self._finalists()[:1]
        if not every or (asked + 1) % every or not best:
            return None
        values = search_space.space.nearest(best[0].user_attrs["settings"])
        trained_by = search_space.settings_class.before_decoding(values)
        return search_space.space.flatten(trained_by) if trained_by != values else None

    def _task(self, trial: optuna.Trial) -> Task:
        sampler = self._study.sampler
        assert isinstance(sampler, SeededSampler)
        settings = self._plan.search_space.settings(sampler.suggest(trial))
        job = self._plan.job(settings, self._plan.study.seed, self.train, self._validation)
        trial.set_user_attr("settings", settings)
        complete = ranking.scored(self._study)
        is_trained = any(each.user_attrs["weights"] == job.weights for each in complete)
        rungs = self._halving.rungs if self._halving and not is_trained else []
        deadline = self._schedule.deadline(self._seconds_to_search())
        scoring = self._plan.search_scoring.model_dump()
        watched = None if self._options.fresh_seeds else self._plan.watched
        job = replace(
            job, rungs=rungs, deadline=deadline, scoring=scoring, watched=watched, by=None
        )
        self._running[trial.number] = job, time.monotonic()

        def judge(rung: int, scores: dict[str, float]) -> Verdict:
            assert self._halving
            value = self._objectives[0].value(scores)
            try:
                behind = self._halving.should_stop(trial, rung, value)
            except UpdateFinishedTrialError:
                return "stop"
            return "stop" if behind and trial.number > self._imported else "continue"

        return Task(self._site, job, lambda outcome: self._finish(trial, outcome), judge)

    def _finish(self, trial: optuna.Trial, outcome: Outcome) -> None:
        _, started = self._running.pop(trial.number)
        try:
            news = self._record(trial, outcome, started)
        except UpdateFinishedTrialError:
            news = "ended from elsewhere, such as optuna-dashboard"
        self._report(trial.number, news)
        running = {job.weights for job, _ in self._running.values()}
        self._folder.keep_weights(self.weights_in_use() | running)

    def _record(self, trial: optuna.Trial, outcome: Outcome, started: float) -> str:
        trial.set_user_attr(SECONDS, time.monotonic() - started)
        trial.set_user_attr("usage", outcome.usage)
        self._study.set_user_attr(SECONDS, self._schedule.spent())
        # A model that the deadline cut short counts only if there would be no winner without it.
        overdue = outcome.trained < 1 and ranking.scored(self._study)
        if outcome.error:
            trial.set_user_attr("cause", outcome.error)
            self._study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            self._failures += 1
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
        several = len(self._objectives) > 1
        best = ranking.pareto_front(self._study) if several else self._finalists()
        return {trial.user_attrs["weights"] for trial in best}

    def _report(self, number: int, news: str) -> None:
        done, total = self._asked() - len(self._running), self._plan.budget.trials
        parts = [f"[{done}/{total}]" if total else f"[{done}]", f"trial {number}: {news};"]
        if finalists := self._finalists():
            rounds = ((total or math.inf) - done) / self._schedule.workers
            searching = rounds * self._typical_seconds()
            seconds = searching + self._schedule.reserved_seconds(finalists)
            parts.append(f"best {finalists[0].values[0]:.2f};")
            parts.append(f"about {clock_text(min(seconds, self._schedule.left()))} left")
        self._schedule.announce(" ".join(parts).rstrip(";"))

    def _hopeless(self) -> UserError:
        causes = [trial.user_attrs.get("cause", "unknown") for trial in self._trials()]
        listed = "".join(f"\n  {cause}" for cause in list(dict.fromkeys(causes))[:5])
        return UserError(f"{self._folder.name}: no trial has succeeded, so the run stops:{listed}")

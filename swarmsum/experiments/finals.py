"""From the search's best trials to one winner: retrain, choose on validation, then test once."""

import statistics
from collections.abc import Generator, Mapping
from dataclasses import asdict, replace
from typing import Any, TypeVar

import optuna
from optuna.trial import FrozenTrial

from swarmsum.data.store import Split
from swarmsum.errors import UserError
from swarmsum.experiments.job import SAMPLES, Job, Outcome
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.ranking import Standings
from swarmsum.experiments.records.ledger import Ledger
from swarmsum.experiments.result import Finalist, Result, Sample
from swarmsum.experiments.schedule import Schedule
from swarmsum.experiments.search import SECONDS
from swarmsum.experiments.workers.pool import Site, Task
from swarmsum.files import digest
from swarmsum.metrics.energy import Usage, combined

Key = TypeVar("Key")
ResultT = TypeVar("ResultT")
Steps = Generator[Task | None, None, ResultT]

_SEED_STRIDE = 1000
_TESTED = "tested"


def usage_of(study: optuna.Study) -> Usage:
    """Of the run's own trials and its other jobs."""
    trials = (trial.user_attrs for trial in study.get_trials(deepcopy=False))
    jobs = [job for name, job in study.user_attrs.items() if name.startswith("job:")]
    return combined(each.get("usage", {}) for each in [*trials, *jobs] if "from" not in each)


def validation_baselines(study: optuna.Study, record: Mapping[str, Any]) -> dict[str, Outcome]:
    """As far as a run, whose run.json is `record`, has scored them."""
    baselines, recorded = record["baselines"], study.user_attrs
    fingerprint = record["data"]["validation"].split()[-1]
    names = {name: _record_name(name, own, fingerprint) for name, own in baselines.items()}
    return {name: Outcome(**recorded[key]) for name, key in names.items() if key in recorded}


def _record_name(weights: str, settings: Mapping[str, Any], scored: str | None) -> str:
    return f"job:{digest(weights, settings, scored)}"


class Finals:
    def __init__(self, plan: Plan, ledger: Ledger, schedule: Schedule, site: Site) -> None:
        self._plan, self._schedule, self._site = plan, schedule, site
        self._ledger, self._study = ledger, ledger.study
        self._objective = plan.objectives[0]
        self._sign = 1 if self._objective.maximized else -1
        self._notes: list[str] = []

    def baselines(self, split: str) -> dict[str, Job]:
        return {name: self._plan.baseline_job(name, split) for name in self._plan.baselines}

    def outcomes(self, jobs: Mapping[Key, Job]) -> Steps[dict[Key, Outcome]]:
        """Runs the jobs that the journal has no result for."""
        found: dict[Key, Outcome] = {}
        recorded = self._study.user_attrs
        for key, job in jobs.items():
            name = _record_name(job.weights, job.settings, job.scored)

            def finish(outcome: Outcome, key: Key = key, name: str = name) -> None:
                found[key] = outcome
                if not outcome.error:
                    self._study.set_user_attr(name, asdict(outcome))
                self._study.set_user_attr(SECONDS, self._schedule.spent())
                self._ledger.commit()

            # A training that was cut short is tried again, since there may be more time now.
            if name in recorded and recorded[name]["weights"] == job.weights:
                found[key] = Outcome(**recorded[name])
            else:
                yield Task(
                    self._schedule.named(f"{job.model} on seed {job.seed}"), self._site, job, finish
                )
        while len(found) < len(jobs):
            yield None
        return {key: found[key] for key in jobs}

    def decide(self, searched_on: Split) -> Steps[Result]:
        plan = self._plan
        best = Standings.of(self._study).finalists(plan.study.search.finalists)
        retrained = yield from self._retrain(best)
        finalists = [
            Finalist(
                trial=trial.number,
                search_value=trial.values[0],
                values=[self._value(outcome) for _, outcome in retrained.get(trial.number, [])],
            )
            for trial in best
        ]
        winner = max(finalists, key=self._standing)
        if winner.values:
            job, chosen = max(retrained[winner.trial], key=lambda e: self._sign * self._value(e[1]))
        else:
            if plan.searches:
                self._notes.append("No finalist was retrained: the winner is the best trial.")
            attrs = best[0].user_attrs
            job = plan.job(
                attrs["settings"], plan.study.seed, searched_on, plan.splits["validation"]
            )
            job = replace(job, weights=attrs["weights"])
            chosen = (yield from self._succeeded({"winner": job}))["winner"]
            if len(searched_on) < len(plan.splits["train"]):
                self._notes.append(f"It was trained on only {len(searched_on)} examples.")
        if chosen.trained < 1:
            self._notes.append(f"The deadline ended the winner's training at {chosen.trained:.0%}.")

        baselines = yield from self._succeeded(self.baselines("validation"))
        outcomes = {"validation": {"winner": chosen} | baselines}
        if "test" in plan.splits:
            job = replace(job, weights=chosen.weights, deadline=None)
            outcomes["test"] = yield from self._test(job)
        firsts = zip(plan.splits["validation"][:SAMPLES], chosen.samples, strict=True)
        return Result(
            model=plan.study.model,
            objective=self._objective.name,
            trial=winner.trial,
            settings=job.settings,
            seed=job.seed,
            weights=chosen.weights,
            finalists=finalists,
            scores={
                split: {system: outcome.scores for system, outcome in systems.items()}
                for split, systems in outcomes.items()
            },
            intervals={
                split: {system: outcome.intervals for system, outcome in systems.items()}
                for split, systems in outcomes.items()
            },
            groups={
                split: {system: outcome.groups for system, outcome in systems.items()}
                for split, systems in outcomes.items()
                if plan.study.by
            },
            usage=usage_of(self._study),
            test_scorings=len(self._study.user_attrs.get(_TESTED, [])),
            samples=[
                Sample(id=each.id, source=each.source, summary=text, reference=each.references[0])
                for each, text in firsts
            ],
            notes=self._notes,
            budget=plan.budget.model_dump(),
            seconds=self._schedule.spent(),
        )

    def _retrain(self, best: list[FrozenTrial]) -> Steps[dict[int, list[tuple[Job, Outcome]]]]:
        plan, schedule = self._plan, self._schedule
        count, seeds = schedule.finals(best, schedule.left())
        if count and (count, seeds) != (len(best), plan.study.search.fresh_seeds):
            self._notes.append(f"There was time for {count} finalist(s) on {seeds} seed(s).")
        if count:
            self._schedule.announce(
                f"Retraining the best {count} trial(s) on {seeds} fresh seed(s)"
            )
        deadline = schedule.deadline(schedule.left() - schedule.closing_seconds(best))
        jobs = {}
        for seed in range(1, seeds + 1):
            for trial in best[:count]:
                fresh, splits = plan.study.seed + _SEED_STRIDE * seed, plan.splits
                settings = trial.user_attrs["settings"]
                job = plan.job(settings, fresh, splits["train"], splits["validation"])
                jobs[trial.number, seed] = replace(job, deadline=deadline, watched=plan.watched)
        retrained: dict[int, list[tuple[Job, Outcome]]] = {}
        for key, outcome in (yield from self.outcomes(jobs)).items():
            if outcome.error:
                self._notes.append(f"Retraining trial {key[0]} failed: {outcome.error}")
            else:
                retrained.setdefault(key[0], []).append((jobs[key], outcome))
        return retrained

    def _test(self, job: Job) -> Steps[dict[str, Outcome]]:
        self._schedule.announce("Scoring the winner on the test split")
        tested = {*self._study.user_attrs.get(_TESTED, []), digest(job.weights, job.settings)}
        self._study.set_user_attr(_TESTED, sorted(tested))
        self._ledger.commit()
        job = replace(job, scored=self._plan.splits["test"].fingerprint)
        return (yield from self._succeeded({"winner": job} | self.baselines("test")))

    def _succeeded(self, jobs: Mapping[str, Job]) -> Steps[dict[str, Outcome]]:
        outcomes = yield from self.outcomes(jobs)
        for name, outcome in outcomes.items():
            if outcome.error:
                raise UserError(f"scoring {name} failed: {outcome.error}")
        return outcomes

    def _value(self, outcome: Outcome) -> float:
        return self._objective.value(outcome.scores)

    def _standing(self, finalist: Finalist) -> tuple[Any, ...]:
        """One that failed on a seed ranks behind those that didn't."""
        return len(finalist.values), self._sign * statistics.fmean(finalist.values or [0])

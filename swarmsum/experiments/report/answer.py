"""The top of the report: the winner, against the baselines."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from swarmsum.experiments.finals import validation_baselines
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.presentation.comparison import metric_text
from swarmsum.experiments.presentation.tables import Table, settings_text, split_tables
from swarmsum.experiments.report.canvas import Plot
from swarmsum.experiments.report.evidence import Searched
from swarmsum.experiments.report.result_plots import against_baselines


class Answer(NamedTuple):
    headline: str
    details: list[str]
    plot: Plot
    tables: list[Table]


def answer(cell: Searched, finished: int) -> Answer:
    run, result = cell.run, cell.run.result
    who = f"{run.row} with {cell.optimizer}"
    systems: Mapping[str, Any]
    if result:
        split = "test" if "test" in result.scores else "validation"
        systems, intervals = result.scores[split], result.intervals[split]
        trial = cell.study.trials[result.trial]
        tables = list(split_tables(dict(result), run.record["study"]))
        opening, among = f"The winner is {who}.", f" among {finished} cells" * (finished > 1)
        details = [f"The winner was chosen{among} on validation data.", *result.notes]
    else:
        split, trial, tables, intervals = "validation", cell.best, [], {}
        baselines = validation_baselines(cell.study, run.record)
        systems = {"best trial": trial.user_attrs["scores"]}
        systems |= {name: outcome.scores for name, outcome in baselines.items()}
        opening = f"There is no winner yet. The best trial so far is of {who}."
        details = ["The search picked it for this score, which flatters it."]
    # The baselines cost nothing, so they are compared by quality.
    objective = run.objective if run.objective.is_known_early else Objective("rouge-mean")
    values = {name: objective.value(scores) for name, scores in systems.items()}
    ours, what = next(iter(values.values())), f"{metric_text(objective.name)} on the {split} split"
    gaps = "".join(
        f", {abs(ours - values[name]):.2f} {'above' if ours >= values[name] else 'below'} {name}"
        for name in ("lead", "last", "top-hits")
        if name in values
    )
    settings = trial.user_attrs["settings"]
    searched = settings_text({name: settings[name] for name in _searched(trial.params)})
    place = f"It is trial {trial.number} of seed {run.cell.seed}"
    details.append(f"{place}, with {searched}." if searched else f"{place}.")
    if searched and trial.number == 0 and not run.record["from"]:
        opening += " No trial beat its first, the defaults."
    bounds = {name: own[objective.name] for name, own in intervals.items() if objective.name in own}
    plot = against_baselines(values, bounds, what)
    return Answer(f"{opening} {what} is {ours:.2f}{gaps}.", details, plot, tables)


def _searched(params: Mapping[str, Any]) -> list[str]:
    return list(dict.fromkeys(name.partition(".")[0] for name in params))

"""The optimizer-by-model table, from the test score of each study's winner."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import scipy  # Loads stats, which takes a second, only when it is used.
from pydantic import BaseModel

from swarmsum.errors import UserError
from swarmsum.experiments.grids import significance
from swarmsum.experiments.grids.cells import DEFAULTS
from swarmsum.experiments.grids.folder import CellRun
from swarmsum.experiments.grids.gathering import gather
from swarmsum.experiments.grids.significance import Difference, Estimate, Scores, Verdict
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.registry import BASELINES
from swarmsum.experiments.result import Result

RANDOM = "random"

Table = dict[tuple[str, str], Scores]
"""By row and optimizer."""
Runs = Sequence[tuple[CellRun, Result]]


class CellSummary(Estimate):
    model: str
    optimizer: str
    seeds: int
    values: dict[int, float]
    """By seed, or in cross-validation by fold, where each is a mean over the seeds."""
    rank: float | None = None
    """The mean rank among the model's optimizers; 1 is best."""
    over_random: Difference | None = None
    over_defaults: Difference | None = None
    scores: dict[str, float]
    """Every metric's mean."""
    groups: dict[str, Estimate]
    """The compared metric for each value of the study's `by` column."""
    baselines: dict[str, float]
    """The compared metric on this row's data, if it is one of quality."""


class Comparison(BaseModel):
    split: str
    metric: str
    maximized: bool
    method: dict[str, Any]
    folds: int | None
    cells: list[CellSummary]
    defaults: list[CellSummary]
    baselines: dict[str, dict[str, float]]
    """Their scores on the first row's data."""
    baseline_groups: dict[str, dict[str, float]]
    """Their compared metric there, for each value of the study's `by` column."""
    ranks: dict[str, float]
    """Each optimizer's mean rank over the models."""
    optimizers: Verdict | None
    models: Verdict | None
    winner: str | None
    """The optimizer, if one is clearly ahead of all the others."""
    notes: list[str]


def compare(paths: Sequence[Path], metric: str | None = None) -> Comparison:
    cells = gather(paths)
    if not any(each.result for each in cells):
        raise UserError(f"{paths[0]}: no study has a winner yet; its command resumes the run")
    return comparison_of(cells, metric)


def comparison_of(cells: Sequence[CellRun], metric: str | None = None) -> Comparison:
    finished = [(each, each.result) for each in cells if each.result]
    first, result = finished[0]
    split = "test" if "test" in result.scores else "validation"
    objective = Objective(metric) if metric else first.objective
    for each, own in finished:
        for name in objective.weights.keys() - own.scores[split]["winner"].keys():
            raise UserError(f"{each.folder.name} has no {name}; name it in the study's metrics")
    folds = first.record["data_spec"].get("fold", {}).get("of")
    grouped: dict[tuple[str, str], list[tuple[CellRun, Result]]] = defaultdict(list)
    for each, own in finished:
        grouped[each.row, each.cell.optimizer].append((each, own))
    summaries = {key: _summary(runs, split, objective, folds) for key, runs in grouped.items()}

    sign = 1 if objective.maximized else -1
    merits: Table = {
        key: {repeat: sign * value for repeat, value in summary.values.items()}
        for key, summary in summaries.items()
    }
    searched = {key: scores for key, scores in merits.items() if key[1] != DEFAULTS}
    _add_gains(summaries, merits, folds)
    ranks = _ranks(searched)
    for key, own_ranks in ranks.items():
        summaries[key].rank = fmean(own_ranks.values())
    optimizers, models = verdicts(searched, folds)
    reference = next(iter(grouped.values()))
    return Comparison(
        split=split,
        metric=objective.name,
        maximized=objective.maximized,
        method={key: first.record["study"][key] for key in ("rouge", "bertscore")},
        folds=folds,
        cells=[summaries[key] for key in searched],
        defaults=[summary for key, summary in summaries.items() if key not in searched],
        baselines={
            name: _means(own.scores[split][name] for _, own in reference)
            for name in _baselines_in(reference, split)
        },
        baseline_groups={
            name: {
                group: fmean(own.values())
                for group, own in _by_group(reference, split, name, objective).items()
            }
            for name in next(iter(summaries.values())).baselines
        },
        ranks={name: fmean(own.values()) for name, own in _margins(ranks, 1).items() if own},
        optimizers=optimizers,
        models=models,
        winner=optimizers.winner if optimizers else None,
        notes=_notes(cells, split),
    )


def verdicts(merits: Table, folds: int | None = None) -> list[Verdict | None]:
    """On the optimizers, and on the rows."""
    return [significance.verdict(_margins(merits, axis), folds) for axis in (1, 0)]


def _means(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    rows = list(rows)
    return {key: fmean(row[key] for row in rows if key in row) for key in rows[0]}


def _baselines_in(runs: Runs, split: str) -> list[str]:
    return [name for name in BASELINES if all(name in own.scores[split] for _, own in runs)]


def _by_repeat(values: Iterable[tuple[CellRun, float]]) -> dict[int, float]:
    repeats: dict[int, dict[int, float]] = defaultdict(dict)
    for run, value in values:
        repeats[run.cell.fold or run.cell.seed][run.cell.seed] = value
    return {repeat: fmean(own.values()) for repeat, own in sorted(repeats.items())}


def _by_group(runs: Runs, split: str, system: str, objective: Objective) -> dict[str, Scores]:
    values = defaultdict(list)
    for run, result in runs:
        for group, scores in result.groups.get(split, {}).get(system, {}).items():
            values[group].append((run, objective.value(result.scores[split][system] | scores)))
    return {group: _by_repeat(own) for group, own in sorted(values.items())}


def _summary(runs: Runs, split: str, objective: Objective, folds: int | None) -> CellSummary:
    def values_of(system: str) -> dict[int, float]:
        return _by_repeat((run, objective.value(own.scores[split][system])) for run, own in runs)

    values = values_of("winner")
    return CellSummary(
        model=runs[0][0].row,
        optimizer=runs[0][0].cell.optimizer,
        seeds=len({run.cell.seed for run, _ in runs}),
        values=values,
        scores=_means(result.scores[split]["winner"] for _, result in runs),
        groups={
            group: significance.estimate(list(own.values()), folds)
            for group, own in _by_group(runs, split, "winner", objective).items()
        },
        baselines={
            name: fmean(values_of(name).values())
            for name in _baselines_in(runs, split)
            if objective.is_known_early
            and all(objective.weights.keys() <= own.scores[split][name].keys() for _, own in runs)
        },
        **significance.estimate(list(values.values()), folds).model_dump(),
    )


def _add_gains(
    summaries: Mapping[tuple[str, str], CellSummary], merits: Table, folds: int | None
) -> None:
    def gain(row: str, optimizer: str, rival: str) -> Difference | None:
        theirs = merits.get((row, rival), {}) if optimizer not in (rival, DEFAULTS) else {}
        return significance.difference(merits[row, optimizer], theirs, folds)

    for key, summary in summaries.items():
        summary.over_random, summary.over_defaults = gain(*key, RANDOM), gain(*key, DEFAULTS)
    gains = ((summary.over_random, summary.over_defaults) for summary in summaries.values())
    significance.correct([each for pair in gains for each in pair if each])


def _ranks(merits: Table) -> Table:
    """Within each row, on the seeds that all of its optimizers have."""
    ranks: Table = {}
    for row in dict.fromkeys(row for row, _ in merits):
        keys = [key for key in merits if key[0] == row]
        shared = sorted(set.intersection(*(set(merits[key]) for key in keys)))
        if shared and len(keys) > 1:
            table = np.array([[merits[k][s] for s in shared] for k in keys])
            places = scipy.stats.rankdata(-table, axis=0)
            for key, own in zip(keys, places.tolist(), strict=True):
                ranks[key] = dict(zip(shared, own, strict=True))
    return ranks


def _margins(table: Table, axis: int) -> dict[str, Scores]:
    """For each row (0) or optimizer (1): each seed's mean over the others that all have."""
    names = list(dict.fromkeys(key[axis] for key in table))
    values = {
        name: {
            (key[1 - axis], repeat): value
            for key, scores in table.items()
            if key[axis] == name
            for repeat, value in scores.items()
        }
        for name in names
    }
    shared = set.intersection(*map(set, values.values())) if names else set()
    others = {other for other, _ in shared}
    # A seed counts once it has them all, or its mean would be of other things than the rest's.
    repeats = sorted({r for _, r in shared if all((other, r) in shared for other in others)})
    return {
        name: {repeat: fmean(own[other, repeat] for other in others) for repeat in repeats}
        for name, own in values.items()
    }


def _notes(cells: Sequence[CellRun], split: str) -> list[str]:
    results = [each.result for each in cells if each.result]
    notes = []
    if len(results) < len(cells):
        notes.append(f"{len(cells) - len(results)} of {len(cells)} cells have no winner yet.")
    if split != "test":
        notes.append(
            "The data has no test split. These scores chose the winners, and flatter them."
        )
    sizes = {(c.cell.fold, c.record["data"][split].split()[0]) for c in cells if c.result}
    if len(sizes) > len({fold for fold, _ in sizes}):
        notes.append(f"The rows' {split} splits differ in size, so compare them with care.")
    if short := sum(bool(result.notes) for result in results):
        notes.append(f"{short} cell(s) fell short of their plan; `status` on a cell says how.")
    return notes

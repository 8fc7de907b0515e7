"""Plots of the searched settings: which matter, how they score, and where the swarm went."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from optuna.distributions import CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState
from sklearn.ensemble import RandomForestRegressor

from swarmsum.experiments.presentation.comparison import metric_text
from swarmsum.experiments.report.canvas import ACCENT, MUTED, Plot, dots, label, name_rows, panel
from swarmsum.experiments.report.evidence import Searched, grouped
from swarmsum.space import is_number

_FEWEST_FOR_IMPORTANCE, _MOST_BARS, _MOST_SLICES, _MOST_SWARMS = 6, 12, 5, 6


def encoded(trials: Sequence[FrozenTrial]) -> pd.DataFrame:
    """A row for each trial, from 0 to 1, under each setting's name. A switched-off one is NaN."""
    parts = {}
    for name, kind in {n: d for trial in trials for n, d in trial.distributions.items()}.items():
        values = [trial.params.get(name) for trial in trials]
        if isinstance(kind, CategoricalDistribution) and not all(map(is_number, kind.choices)):
            part = pd.get_dummies(pd.Series(map(repr, values)), dtype=float)
            part = part.iloc[:, -1:] if part.shape[1] == 2 else part
        else:
            numbers = pd.DataFrame(values, dtype=float)
            part = numbers.apply(np.log) if getattr(kind, "log", False) else numbers
        parts[name] = (part - part.min()) / (part.max() - part.min()).replace(0, 1)
    return pd.concat(parts, axis=1)


def importances(trials: Sequence[FrozenTrial]) -> pd.Series:
    """Shares of the variance that a random forest explains, the largest first."""
    table = encoded(trials).fillna(-1)
    forest = RandomForestRegressor(64, max_depth=8, max_features=0.5, random_state=0)
    forest.fit(table.to_numpy(), [trial.values[0] for trial in trials])
    shares = pd.Series(forest.feature_importances_, table.columns).groupby(level=0).sum()
    return shares.sort_values(ascending=False, kind="stable")


def settings(cells: Sequence[Searched]) -> Iterator[Plot]:
    trials = [trial for cell in cells for trial in cell.scored]
    names = list({name: None for trial in trials for name in trial.params})
    if len(trials) >= _FEWEST_FOR_IMPORTANCE and len(names) > 1:
        shares = importances(trials)
        names, shown = list(shares.index), shares[:_MOST_BARS]
        figure, axes = panel("Importance", rows=len(shown))
        axes.barh(range(len(shown)), shown, color=ACCENT)
        name_rows(axes, shown.index)
        caption = f"By a random forest over {len(trials)} complete trials; rough with only tens."
        yield Plot("importance", caption, figure)
    metric = metric_text(cells[0].run.objective.name)
    for name in [name for name in names if not _is_feature(name)][:_MOST_SLICES]:
        own = [trial for trial in trials if name in trial.params]
        tried = (trial for cell in cells for trial in cell.trials if name in trial.params)
        yield _slice(own, [t for t in tried if t.state == TrialState.PRUNED], name, metric)
    yield from _features(cells)


def _is_feature(name: str) -> bool:
    return "." in name


def _slice(
    trials: Sequence[FrozenTrial], stopped: Sequence[FrozenTrial], name: str, metric: str
) -> Plot:
    figure, axes = panel(name, metric)
    kind: Any = trials[0].distributions[name]
    places = [kind.to_internal_repr(trial.params[name]) for trial in trials]
    unscored = [kind.to_internal_repr(trial.params[name]) for trial in stopped]
    if isinstance(kind, CategoricalDistribution):
        axes.set_xticks(range(len(kind.choices)), [label(each, 12) for each in kind.choices])
        axes.set_xlim(-0.5, len(kind.choices) - 0.5)
    elif kind.log:
        axes.set_xscale("log")
        ticks = np.geomspace(kind.low, kind.high, 4)
        axes.set_xticks(ticks, [f"{tick:.2g}" for tick in ticks])
        axes.minorticks_off()
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=isinstance(kind.low, int)))
    dots(axes, places, [trial.values[0] for trial in trials], color=ACCENT, alpha=0.6)
    at_foot = axes.get_xaxis_transform()
    axes.plot(sorted(set(unscored)), [0.03] * len(set(unscored)), "|", c=MUTED, transform=at_foot)
    ticks_mean = " Ticks are trials that were stopped early." * bool(stopped)
    return Plot(f"slice-{name}", f"Validation scores by {name}.{ticks_mean}", figure)


def _features(cells: Sequence[Searched]) -> Iterator[Plot]:
    def shares(trials: Sequence[FrozenTrial]) -> pd.Series:
        rows = [{n: on for n, on in trial.params.items() if _is_feature(n)} for trial in trials]
        return 100 * pd.DataFrame(rows, dtype=float).mean()

    overall = shares([trial for cell in cells for trial in cell.trials])
    if overall.empty:
        return
    ranked = (sorted(cell.scored, key=cell.merit, reverse=True) for cell in cells)
    best = shares([trial for own in ranked for trial in own[: -(-len(own) // 4)]])
    best = best.reindex(overall.index).sort_values(ascending=False, kind="stable")
    figure, axes = panel("Selected in % of trials", rows=len(best))
    axes.barh(range(len(best)), best, color=ACCENT, alpha=0.75)
    axes.plot(overall[best.index], range(len(best)), "|", color="black")
    name_rows(axes, [name.removeprefix("features.") for name in best.index])
    caption = (
        "How often each feature was selected: bars in the best quarter of trials, ticks in all."
    )
    yield Plot("features", caption, figure)


def movement(cells: Sequence[Searched]) -> Iterator[Plot]:
    """Each optimizer's first seed, all on the same two principal components."""
    firsts = [own[0] for own in grouped(cells, lambda cell: cell.optimizer).values()]
    paths = [[trial for trial in cell.trials if trial.params] for cell in firsts[:_MOST_SWARMS]]
    table = encoded([trial for path in paths for trial in path])
    centred = (table - table.mean()).fillna(0).to_numpy()
    points = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    points = np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
    starts = np.cumsum([len(path) for path in paths])[:-1]
    for cell, path, own in zip(firsts, paths, np.split(points, starts), strict=False):
        figure, axes = panel("First component", "Second component")
        numbers = [trial.number for trial in path]
        axes.plot(*own[:100].T, color=MUTED, linewidth=0.5, zorder=0)
        marks = dots(axes, *own.T, c=numbers, cmap="viridis")
        axes.plot(*own[numbers.index(cell.best.number)], "o", ms=10, mfc="none", color="crimson")
        axes.update_datalim(points)
        axes.set(xticks=[], yticks=[])
        figure.colorbar(marks, label="Trial", ticks=MaxNLocator(5, integer=True))
        caption = f"Where {cell.optimizer} went on seed {cell.run.cell.seed}. Its best is ringed."
        yield Plot(f"movement-{cell.run.cell.optimizer}", caption, figure)

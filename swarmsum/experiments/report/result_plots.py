"""Plots of what was found, and of what it cost."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from swarmsum.experiments.grids.comparison import Comparison
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.presentation.comparison import metric_text, optimizer_text
from swarmsum.experiments.report.canvas import ACCENT, MUTED, Plot, dots, label, name_rows, panel
from swarmsum.experiments.report.evidence import Searched
from swarmsum.optimizers.pareto import front

_MOST_ROWS = 40


def against_baselines(
    values: Mapping[str, float], bounds: Mapping[str, Sequence[float]], what: str
) -> Plot:
    """The first system is ours."""
    figure, axes = panel(what, rows=2 * len(values))
    for row, (name, value) in enumerate(values.items()):
        colour = MUTED if row else ACCENT
        axes.plot(bounds.get(name, [value] * 2), [row, row], color=colour)
        axes.plot(value, row, "o", color=colour)
        axes.text(value, row - 0.18, f"{value:.2f}", ha="center")
    name_rows(axes, list(values))
    axes.margins(x=0.12)
    lines = " Lines are 95% intervals over examples." * bool(bounds)
    return Plot(
        "baselines", f"Beside the baselines. The oracle reads the reference.{lines}", figure
    )


def heat_map(found: Comparison) -> Iterator[Plot]:
    cells = [*found.cells, *found.defaults]
    means = {(cell.model, cell.optimizer): cell.mean for cell in cells}
    models, optimizers = (list(dict.fromkeys(key[i] for key in means)) for i in (0, 1))
    table = np.array([[means.get((m, o), np.nan) for m in models] for o in optimizers])
    rows, columns = [*map(optimizer_text, optimizers)], models
    if len(columns) > max(len(rows), 4):
        table, rows, columns = table.T, columns, rows
    if not table.size > 1 or len(rows) > _MOST_ROWS:
        return
    figure, axes = panel(rows=2 * len(rows), width=1.5 + 0.8 * len(columns))
    image = axes.imshow(table, cmap="Blues" if found.maximized else "Blues_r", aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        if np.isfinite(value):
            is_dark = np.mean(image.to_rgba(value)[:3]) < 0.55
            colour = "white" if is_dark else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    name_rows(axes, rows)
    axes.set_xticks(range(len(columns)), [label(name, 12) for name in columns])
    axes.spines[:].set_visible(False)
    what = f"{metric_text(found.metric)} on the {found.split} split"
    yield Plot("heat-map", f"{what}, averaged over each cell's winners. Darker is better.", figure)


def losses(cell: Searched) -> Iterator[Plot]:
    result = cell.run.result
    weights = result.weights if result else cell.best.user_attrs["weights"]
    curves = {name: each for name, each in cell.run.folder.losses(weights).items() if each}
    if not curves:
        return
    figure, axes = panel("Training done, %", "Loss")
    for name, points in curves.items():
        shares, values = np.transpose(points)
        axes.plot(100 * shares, values, "o-" if name == "validation" else "-", ms=3, label=name)
    axes.legend()
    whose = "winner" if result else "best trial so far"
    yield Plot("loss", f"The loss of the {whose}, which counts all of its terms.", figure)


def pareto_fronts(cells: Sequence[Searched]) -> Iterator[Plot]:
    objectives = [Objective(name) for name in cells[0].run.record["study"]["objective"]]
    values = np.array([trial.values for cell in cells for trial in cell.scored])
    if len(objectives) < 2:
        return
    is_best = front(values * [-1 if each.maximized else 1 for each in objectives])
    for column, other in enumerate(objectives[1:], 1):
        figure, axes = panel(metric_text(other.name), metric_text(objectives[0].name))
        dots(axes, *values[~is_best][:, [column, 0]].T, color=MUTED)
        dots(axes, *values[is_best][:, [column, 0]].T, color=ACCENT, s=28)
        caption = "Complete trials on validation data. Blue ones are on the Pareto front."
        yield Plot(f"pareto-{column}", caption, figure)


def cost_bars(totals: Mapping[str, Mapping[str, float]]) -> Iterator[Plot]:
    if not 1 < len(totals) <= _MOST_ROWS:
        return
    for name, key, unit, what in (
        ("time", "seconds", 60, "Worker-minutes"),
        ("carbon", "estimated_co2e_g", 1, "Estimated g CO2e"),
    ):
        figure, axes = panel(what, rows=2 * len(totals))
        amounts = [usage.get(key, 0) / unit for usage in totals.values()]
        axes.barh(range(len(totals)), amounts, color=ACCENT)
        name_rows(axes, list(totals))
        yield Plot(name, f"{what} of all trials and retraining.", figure)

"""The best score so far, by trials and by time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from swarmsum.experiments.presentation.comparison import metric_text
from swarmsum.experiments.report.canvas import Plot, label, panel
from swarmsum.experiments.report.evidence import Searched, grouped
from swarmsum.experiments.search import SECONDS

_POINTS = 300


def best_so_far(cell: Searched) -> np.ndarray:
    """After each trial that has ended. NaN until one is complete."""
    values = {trial.number: trial.values[0] for trial in cell.scored}
    better = np.fmax if cell.run.objective.maximized else np.fmin
    return better.accumulate([values.get(trial.number, np.nan) for trial in cell.trials])


def progress(cells: Sequence[Searched], colours: Mapping[str, str]) -> Iterator[Plot]:
    metric = metric_text(cells[0].run.objective.name)
    for name, unit in ("trials", "Trials"), ("time", "Worker-minutes of search"):
        figure, axes = panel(unit, f"Best {metric}")
        several_seeds = False
        for optimizer, seeds in grouped(cells, lambda cell: cell.optimizer).items():
            # A seed that has only begun would pull the mean down.
            seeds = [each for each in seeds if each.run.result] or seeds
            several_seeds |= len(seeds) > 1
            spent = [_spent(each, name) for each in seeds]
            marks = np.unique(np.concatenate(spent))
            marks = marks[marks >= max(own[0] for own in spent)]
            marks = marks[np.unique(np.linspace(0, len(marks) - 1, _POINTS).astype(int))]
            curves = np.array(
                [
                    best_so_far(each)[np.searchsorted(own, marks, "right") - 1]
                    for each, own in zip(seeds, spent, strict=True)
                ]
            )
            colour, low, high = colours[optimizer], curves.min(0), curves.max(0)
            axes.step(marks, curves.mean(0), where="post", color=colour, label=label(optimizer))
            axes.fill_between(marks, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=name == "trials"))
        axes.legend(fontsize=7)
        bands = " Lines are means over seeds, and bands their range." * several_seeds
        caption = f"The best validation score so far, by {name}.{bands}"
        yield Plot(f"best-by-{name}", caption, figure)


def _spent(cell: Searched, unit: str) -> np.ndarray:
    minutes = [trial.user_attrs.get(SECONDS, 0) / 60 for trial in cell.trials]
    return np.cumsum(minutes if unit == "time" else np.ones(len(minutes)))

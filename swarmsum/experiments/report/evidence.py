"""What a report is drawn from: the trials of every cell that has started."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import optuna
from optuna.trial import FrozenTrial

from swarmsum.experiments import ranking
from swarmsum.experiments.grids.folder import CellRun, best_on_validation
from swarmsum.experiments.presentation.comparison import optimizer_text


@dataclass
class Searched:
    run: CellRun
    study: optuna.Study

    @cached_property
    def trials(self) -> list[FrozenTrial]:
        """Those that have ended, in whatever way."""
        return [each for each in self.study.get_trials(deepcopy=False) if each.state.is_finished()]

    @cached_property
    def scored(self) -> list[FrozenTrial]:
        return ranking.scored(self.study)

    @cached_property
    def best(self) -> FrozenTrial:
        return max(self.scored, key=self.merit)

    @property
    def optimizer(self) -> str:
        return optimizer_text(self.run.cell.optimizer)

    def merit(self, trial: FrozenTrial) -> float:
        """The first objective, signed so that higher is better."""
        is_maximized = self.study.directions[0] == optuna.study.StudyDirection.MAXIMIZE
        return trial.values[0] if is_maximized else -trial.values[0]


def read_cells(cells: Sequence[CellRun]) -> list[Searched]:
    return [Searched(each, each.folder.study()) for each in cells if each.folder.started]


def grouped(cells: Iterable[Searched], key: Callable[[Searched], str]) -> dict[str, list[Searched]]:
    groups = defaultdict(list)
    for each in cells:
        groups[key(each)].append(each)
    return dict(groups)


def leader(cells: Sequence[Searched]) -> Searched | None:
    """On validation data: the best winner, or before there is one, the best trial's cell."""
    if best := best_on_validation([each.run for each in cells]):
        return next(each for each in cells if each.run is best)
    return max((each for each in cells if each.scored), key=lambda e: e.merit(e.best), default=None)

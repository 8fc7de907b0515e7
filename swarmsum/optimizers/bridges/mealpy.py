"""Any of mealpy's optimizers."""

import inspect
from typing import Any

import numpy as np

from swarmsum.errors import UserError, missing_extra, unknown
from swarmsum.optimizers.bridges.replay import Playback, Replayed


class Mealpy(Replayed):
    def __init__(self, name: str, population: int = 10, **settings: Any) -> None:
        """`name` is a class, such as OriginalWOA, or a family, such as WOA, for its original."""
        try:
            import mealpy
        except ImportError:
            raise missing_extra(f"mealpy:{name}", "mealpy") from None
        classes = mealpy.get_all_optimizers(verbose=False)
        classes = {known.lower(): kind for known, kind in classes.items() if known != "Optimizer"}
        self._kind = classes.get(name.lower()) or classes.get(f"original{name.lower()}")
        if self._kind is None:
            raise UserError(unknown("mealpy optimizer", name, classes))
        accepted = inspect.signature(self._kind).parameters.keys() - {"epoch", "pop_size", "kwargs"}
        for key in settings.keys() - accepted:
            raise UserError(unknown("setting", key, ["population", *sorted(accepted)]))
        self.population, self._settings = population, settings
        try:
            self._optimizer(generations=100)
        except (TypeError, ValueError) as error:
            raise UserError(f"mealpy:{name}: {error}") from None

    def _optimizer(self, generations: int) -> Any:
        assert self._kind is not None
        return self._kind(epoch=generations, pop_size=self.population, **self._settings)

    def solve(self, playback: Playback, starts: np.ndarray, generations: int, seed: int) -> None:
        from mealpy import FloatVar, Problem

        size, counted = starts.shape[1], False
        problem = Problem(
            FloatVar(lb=[0.0] * size, ub=[1.0] * size),
            obj_func=lambda position: playback.cost(position) if counted else 0.0,
            log_to=None,
        )
        # mealpy counts the objectives with a call of its own, which is no trial.
        counted = problem.n_objs == 1
        self._optimizer(generations).solve(problem, starting_solutions=starts, seed=seed)

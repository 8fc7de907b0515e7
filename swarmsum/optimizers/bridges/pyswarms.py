"""pyswarms' global-best and local-best particle swarms."""

import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from swarmsum.errors import UserError, missing_extra, unknown
from swarmsum.optimizers.bridges.replay import Playback, Replayed

_KINDS = ("GlobalBestPSO", "LocalBestPSO")
# pyswarms has no defaults; these are the values in its documentation.
_OPTIONS = {"c1": 0.5, "c2": 0.3, "w": 0.9, "k": 2, "p": 2}


def _quietly() -> Any:
    """Without this, pyswarms writes report.log and replaces the root logger's handlers."""
    return patch.dict(os.environ, LOG_CFG=str(Path(__file__).with_name("keep_logging.yaml")))


class Pyswarms(Replayed):
    def __init__(self, name: str, population: int = 10, **settings: Any) -> None:
        try:
            with _quietly():
                import pyswarms.single
        except ImportError:
            raise missing_extra(f"pyswarms:{name}", "pyswarms") from None
        if name not in _KINDS:
            raise UserError(unknown("pyswarms optimizer", name, _KINDS))
        for key in settings.keys() - _OPTIONS.keys():
            raise UserError(unknown("setting", key, ["population", *_OPTIONS]))
        if not isinstance(population, int) or population < 2:
            raise UserError(f"population must be a whole number from 2, not {population!r}")
        self._kind = getattr(pyswarms.single, name)
        self.population, self._options = population, _OPTIONS | settings

    def solve(self, playback: Playback, starts: np.ndarray, generations: int, seed: int) -> None:
        size = starts.shape[1]
        bounds = np.zeros(size), np.ones(size)
        with _quietly():
            swarm = self._kind(self.population, size, self._options, bounds, init_pos=starts)
        swarm.optimize(
            lambda positions: np.array([playback.cost(position) for position in positions]),
            generations,
            verbose=False,
        )

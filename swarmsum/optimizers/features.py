"""Points as the surrogate's kernel sees them."""

import numpy as np

from swarmsum.optimizers.cube import Cube

_MOST_COARSE_LEVELS = 8


class Features:
    """An axis's two ends, like any two categories, are 1 apart.

    An axis with few levels gets a column for each step between them. One step then says little
    about the next, as is true of a network's width or depth.
    """

    def __init__(self, cube: Cube) -> None:
        nominal = cube.unordered & (cube.levels > 2)
        self.coarse = (cube.levels > 1) & (cube.levels <= _MOST_COARSE_LEVELS)
        widths = np.select([nominal, self.coarse], [cube.levels, cube.levels - 1], 1)
        self.axes = axes = np.repeat(np.arange(cube.size), widths)
        """The axis that each column belongs to."""
        self._places = np.arange(len(axes)) - np.repeat(np.cumsum(widths) - widths, widths)
        self._levels, self._step = cube.levels[axes], widths[axes] ** -0.5
        self._is_nominal, self._is_coarse = nominal[axes], self.coarse[axes]
        self._is_fine, self._is_switch = ~(nominal | self.coarse)[axes], cube.switches[axes]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        coordinates = points[:, self.axes]
        cells = np.floor(coordinates * self._levels)
        steps = ((cells > self._places) - 0.5) * self._step
        columns = np.where(self._is_coarse, steps, coordinates - 0.5)
        columns = np.where(self._is_nominal, (cells == self._places) * np.sqrt(0.5), columns)
        return np.where(np.isnan(coordinates), 0, columns)

    def trend(self, columns: np.ndarray) -> np.ndarray:
        """Shapes that span the whole space: a bowl with any centre, and each switch's own effect.

        Without them the surrogate knows nothing of the corners, and spends its trials there.
        Under random points, the slopes and the bowl have a variance of 1/2, the switches of 1.
        """
        fine, switches = columns[:, self._is_fine], columns[:, self._is_switch]
        slopes = fine * np.sqrt(6 / max(fine.shape[1], 1))
        bowl = (fine * fine - 1 / 12).sum(axis=1) * np.sqrt(90 / max(fine.shape[1], 1))
        return np.column_stack([slopes, bowl, switches * np.sqrt(4 / max(switches.shape[1], 1))])

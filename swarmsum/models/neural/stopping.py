"""Ending a training when the loss on held-out examples no longer falls."""

import math

from torch import Tensor, nn


class EarlyStopping:
    def __init__(self, network: nn.Module, patience: int) -> None:
        self._network, self._patience = network, patience
        self.lowest, self.misses = math.inf, 0
        self.best: dict[str, Tensor] = {}

    def is_stale(self, loss: float) -> bool:
        self.misses = 0 if loss < self.lowest else self.misses + 1
        if not self.misses:
            self.lowest = loss
            weights = self._network.state_dict().items()
            self.best = {name: each.to("cpu", copy=True) for name, each in weights}
        return self.misses >= self._patience

    def restore(self) -> None:
        if self.best:
            self._network.load_state_dict(self.best)

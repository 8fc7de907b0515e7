"""A network's loss and gradient as CUDA graphs: two launches a step, in place of thousands."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import PAD
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.network import Network

_SOURCE_STEP, _TARGET_STEP = 64, 16


class GraphedLoss:
    """A graph is captured for each shape, so batches are padded to a few shapes."""

    def __init__(self, network: Network, coverage_start: float) -> None:
        self._network, self._coverage_start = network, coverage_start
        self._graphs: dict[tuple[Any, ...], Any] = {}
        # Each step uses its results before the next graph runs, so all can share their memory.
        self._memory = torch.cuda.graph_pool_handle()

    def __call__(self, source: Source, target: Tensor, progress: float) -> Tensor:
        inputs = in_few_shapes(source, target)
        key = progress >= self._coverage_start, *(each.shape for each in inputs)
        if key not in self._graphs:
            in_bf16 = torch.is_autocast_enabled("cuda")
            with torch.autocast("cuda", enabled=False, cache_enabled=False):
                self._graphs[key] = torch.cuda.make_graphed_callables(
                    FlatLoss(self._network, progress, in_bf16),
                    inputs,
                    allow_unused_input=True,
                    pool=self._memory,
                )
        return self._graphs[key](*inputs).clone()


class FlatLoss(nn.Module):
    """A graph takes nothing but tensors."""

    def __init__(self, network: Network, progress: float, in_bf16: bool) -> None:
        super().__init__()
        self.network, self._progress, self._in_bf16 = network, progress, in_bf16

    def forward(self, target: Tensor, ids: Tensor, scores: Tensor | None = None) -> Tensor:
        with torch.autocast(ids.device.type, torch.bfloat16, self._in_bf16, cache_enabled=False):
            return self.network.loss(Source(ids, scores=scores), target, self._progress)


def in_few_shapes(source: Source, target: Tensor) -> tuple[Tensor, ...]:
    def widened(rows: Tensor, step: int) -> Tensor:
        return F.pad(rows, (0, -rows.shape[1] % step), value=PAD)

    read = [source.ids] if source.scores is None else [source.ids, source.scores]
    return widened(target, _TARGET_STEP), *(widened(each, _SOURCE_STEP) for each in read)

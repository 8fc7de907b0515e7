"""Recurrent layers that read padded rows in both directions."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_LENGTH_STEP = 16


class Bidirectional(nn.Module):
    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], width: int, hidden: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.forwards, self.backwards = (
            nn.ModuleList(
                cell(2 * hidden if n else width, hidden, batch_first=True) for n in range(layers)
            )
            for _ in range(2)
        )

    def forward(self, inputs: Tensor, is_real: Tensor) -> tuple[Tensor, Tensor]:
        """The states (examples, length, 2 hidden), and both directions' last ones."""
        # Packed sequences miss the CPU's fused kernel. Reversing each row within its own length
        # keeps padding out of both directions just as well.
        examples, length = is_real.shape
        last = is_real.sum(1, keepdim=True) - 1
        steps = torch.arange(length, device=last.device)
        row_starts = length * torch.arange(examples, device=last.device)[:, None]
        mirror = (row_starts + torch.where(steps <= last, last - steps, steps)).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view_as(rows)

        for layer, (ahead, back) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = F.dropout(inputs, self.dropout, self.training) if layer else inputs
            forwards = states_of(ahead, inputs)
            backwards = reverse(states_of(back, reverse(inputs)))
            inputs = torch.cat([forwards, backwards], -1)
        final = forwards.flatten(0, 1).index_select(0, (row_starts + last).flatten())
        return inputs, torch.cat([final, backwards[:, 0]], -1)


def states_of(layer: nn.Module, inputs: Tensor, first: Tensor | None = None) -> Tensor:
    """At every step, from the (parts, layers, examples, state) first ones."""
    # On a GPU this stays in fp32, since cuDNN's kernels take bf16 only from its release 9.13.
    with torch.autocast("cuda", enabled=False) if inputs.is_cuda else nullcontext():
        if inputs.is_cuda:
            inputs, first = inputs.float(), None if first is None else first.float()
        carried = None if first is None else first.unbind() if len(first) == 2 else first[0]
        length = inputs.shape[1]
        # In bf16, oneDNN builds and keeps a kernel for each length, so there should be few.
        if length > _LENGTH_STEP and torch.is_autocast_enabled("cpu"):
            inputs = F.pad(inputs, (0, 0, 0, -length % _LENGTH_STEP))
        return layer(inputs, carried)[0][:, :length]

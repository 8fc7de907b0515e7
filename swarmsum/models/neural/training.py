"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from swarmsum.models.base import Context, Diverged, Precision
from swarmsum.models.neural.batches import length_buckets
from swarmsum.models.neural.settings import TrainingSettings

BatchLoss = Callable[[np.ndarray, float], Tensor]
"""The mean loss of the examples with these numbers, given the share of training done."""

_REPORTS = 36
_MAX_STEPS_UNREPORTED = 20
_MOST_HELD_OUT = 1000
_OPTIMIZERS: dict[str, Any] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adagrad": partial(torch.optim.Adagrad, initial_accumulator_value=0.1),  # As See et al.'s.
    "sgd": torch.optim.SGD,
}


def train_network(
    network: nn.Module,
    loss_of: BatchLoss,
    lengths: np.ndarray,
    settings: TrainingSettings,
    context: Context,
    own_rates: dict[nn.Parameter, float] | None = None,
) -> None:
    """`lengths` has one for each example. `own_rates` replace some weights' learning rate."""
    rng, size = np.random.default_rng(context.seed), settings.batch_size
    held_out = min(math.ceil(len(lengths) / 20), _MOST_HELD_OUT, len(lengths) - 1)
    held, rows = np.split(rng.permutation(len(lengths)), [held_out if settings.patience else 0])
    stopper = _EarlyStopping(network, loss_of, held, settings)
    steps_an_epoch = math.ceil(len(rows) / size)
    steps = math.ceil(settings.epochs * steps_an_epoch)
    steps_a_report = min(max(steps // _REPORTS, 1), _MAX_STEPS_UNREPORTED)

    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    by_rate: dict[float, list[nn.Parameter]] = {}
    for parameter in parameters:
        rate = (own_rates or {}).get(parameter, settings.learning_rate)
        by_rate.setdefault(rate, []).append(parameter)
    groups = [{"params": group, "lr": rate} for rate, group in by_rate.items()]
    optimizer = _OPTIMIZERS[settings.training_optimizer](groups)
    device, losses = torch.device(context.device).type, []

    for step, batch in zip(range(steps), length_buckets(lengths[rows], size, rng), strict=False):
        for peak, group in zip(by_rate, optimizer.param_groups, strict=True):
            group["lr"] = peak * rate_share(step, steps, settings)
        network.train()
        with in_precision(device, context.precision):
            loss = loss_of(rows[batch], step / steps)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, settings.gradient_clip, foreach=True)
        optimizer.step()
        losses.append(loss.detach())

        # Reading the loss makes the host wait for the device, so it isn't done at every step.
        done = step + 1
        if len(losses) == steps_a_report or done == steps:
            mean, losses = torch.stack(losses).mean().item(), []
            if not math.isfinite(mean):
                raise Diverged(f"the loss became {mean} by step {done}; lower learning_rate")
            if context.report(done / steps, {"loss": mean}) == "stop":
                break
        if len(held) and (done % steps_an_epoch == 0 or done == steps) and stopper.is_stale():
            break
    stopper.restore()


@contextmanager
def in_precision(device: str, precision: Precision) -> Iterator[None]:
    onednn, in_bf16 = torch.backends.mkldnn.enabled, precision == "bf16"
    # oneDNN's LSTM fails in bf16 on older CPUs, where a configuration may well be retrained.
    if in_bf16 and device == "cpu" and not torch.cpu._is_avx512_bf16_supported():
        torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        with torch.autocast(device, torch.bfloat16, in_bf16):
            yield
    finally:
        torch.backends.mkldnn.enabled = onednn


def rate_share(step: int, steps: int, settings: TrainingSettings) -> float:
    rising = (step + 1) / max(settings.warm_up * steps, 1)
    falling = {
        "linear": 1 - step / steps,
        "cosine": (1 + math.cos(math.pi * step / steps)) / 2,
        "inverse-sqrt": rising**-0.5,
        "constant": 1.0,
    }
    return min(rising, falling[settings.schedule])


@torch.no_grad()
def held_out_loss(
    network: nn.Module,
    loss_of: BatchLoss,
    rows: np.ndarray,
    settings: TrainingSettings,
    progress: float,
) -> float:
    network.eval()
    batches = np.split(rows, range(settings.batch_size, len(rows), settings.batch_size))
    return sum(len(batch) * loss_of(batch, progress).item() for batch in batches) / len(rows)


class _EarlyStopping:
    def __init__(
        self, network: nn.Module, loss_of: BatchLoss, rows: np.ndarray, settings: TrainingSettings
    ) -> None:
        self._network, self._patience = network, settings.patience
        # At one point of the schedule, so that the coverage loss can't start between two checks.
        self._loss = partial(held_out_loss, network, loss_of, rows, settings, 0.0)
        self._lowest, self._misses = math.inf, 0
        self._best: dict[str, Tensor] = {}

    def is_stale(self) -> bool:
        loss = self._loss()
        self._misses = 0 if loss < self._lowest else self._misses + 1
        if not self._misses:
            self._lowest = loss
            self._best = {name: each.clone() for name, each in self._network.state_dict().items()}
        return self._misses >= self._patience

    def restore(self) -> None:
        if self._best:
            self._network.load_state_dict(self._best)

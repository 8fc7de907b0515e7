"""The one training loop."""

import itertools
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
from swarmsum.models.neural.checkpoint import Checkpoint
from swarmsum.models.neural.portions import Portions
from swarmsum.models.neural.settings import TrainingSettings
from swarmsum.models.neural.stopping import EarlyStopping

BatchLoss = Callable[[np.ndarray, float], tuple[Tensor, int]]
"""For examples' numbers and the share of training done: the mean loss, and of how many tokens."""

_REPORTS = 36
_MAX_STEPS_UNREPORTED = 20
_MOST_HELD_OUT = 1000
_OPTIMIZERS: dict[str, Any] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adagrad": partial(torch.optim.Adagrad, initial_accumulator_value=0.1),  # As See et al.'s.
    "sgd": partial(torch.optim.SGD, fused=True),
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
    stopping, portions = EarlyStopping(network, settings.patience), Portions(size)
    checkpoint = Checkpoint(network, optimizer, stopping, context.device)
    first = checkpoint.load(context.checkpoint) if context.checkpoint else 0
    batches = itertools.islice(length_buckets(lengths[rows], size, rng), first, steps)
    losses = []

    for step, batch in enumerate(batches, first):
        for peak, group in zip(by_rate, optimizer.param_groups, strict=True):
            group["lr"] = peak * rate_share(step, steps, settings)
        network.train()
        backward = partial(_backward, parameters, loss_of, step / steps, context)
        losses.append(portions.split_for(backward, rows[batch]))
        nn.utils.clip_grad_norm_(parameters, settings.gradient_clip, foreach=True)
        optimizer.step()

        # Reading the loss makes the host wait for the device, so it isn't done at every step.
        done = step + 1
        if done % steps_a_report == 0 or done == steps:
            mean, losses = torch.stack(losses).mean().item(), []
            if not math.isfinite(mean):
                raise Diverged(f"the loss became {mean} by step {done}; lower learning_rate")
            if context.report(done / steps, {"loss": mean}) == "stop":
                break
        is_checked = len(held) and (done % steps_an_epoch == 0 or done == steps)
        # At one point of the schedule, so that the coverage loss can't start between two checks.
        if is_checked and stopping.is_stale(held_out_loss(network, loss_of, held, settings, 0.0)):
            break
        context.offer_checkpoint(partial(checkpoint.save, done))
    stopping.restore()


def _backward(
    parameters: list[nn.Parameter],
    loss_of: BatchLoss,
    progress: float,
    context: Context,
    parts: list[np.ndarray],
) -> Tensor:
    """Leaves the whole batch's gradient in the parameters, and returns its loss."""
    for parameter in parameters:
        parameter.grad = None
    sums, tokens = [], 0
    for part in parts:
        with in_precision(torch.device(context.device).type, context.precision):
            mean, count = loss_of(part, progress)
        if len(parts) == 1:
            mean.backward()
            return mean.detach()
        (mean * count).backward()
        sums.append(mean.detach() * count)
        tokens += count
    for gradient in (each.grad for each in parameters if each.grad is not None):
        gradient /= tokens
    return torch.stack(sums).sum() / tokens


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

    def losses(batch: np.ndarray) -> list[float]:
        return [loss_of(batch, progress)[0].item()] * len(batch)

    return float(np.mean(Portions(settings.batch_size).each(losses, rows)))

"""The training loop."""

import math

import numpy as np
import torch

from swarmsum.data.corpus import Corpus
from swarmsum.models.base import Context, Diverged
from swarmsum.models.neural.batches import Source, length_buckets, pad
from swarmsum.models.neural.network import Network
from swarmsum.models.neural.settings import NeuralSettings

_WARM_UP = 0.03
_REPORTS = 36
_MAX_STEPS_UNREPORTED = 20


def train_network(
    network: Network, corpus: Corpus, settings: NeuralSettings, context: Context
) -> None:
    device = context.device
    steps = math.ceil(settings.epochs * math.ceil(len(corpus) / settings.batch_size))
    steps_a_report = min(max(steps // _REPORTS, 1), _MAX_STEPS_UNREPORTED)
    lengths = np.minimum(corpus.source_lengths, settings.max_source_tokens)
    lengths += np.minimum(corpus.summary_lengths, settings.max_summary_tokens)
    batches = length_buckets(lengths, settings.batch_size, np.random.default_rng(context.seed))
    parameters = list(network.parameters())
    optimizer = torch.optim.Adam(parameters, settings.learning_rate, fused=True)
    losses = []

    for step, rows in zip(range(steps), batches, strict=False):
        source = Source.of([corpus.source(i)[: settings.max_source_tokens] for i in rows], device)
        target = pad([corpus.summary(i)[: settings.max_summary_tokens] for i in rows], device)
        rate = min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
        optimizer.param_groups[0]["lr"] = settings.learning_rate * rate

        network.train()
        with torch.autocast(torch.device(device).type, torch.bfloat16, context.precision == "bf16"):
            loss = network.loss(source, target, step / steps)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, settings.gradient_clip, foreach=True)
        optimizer.step()
        losses.append(loss.detach())

        # Reading the loss makes the host wait for the device, so it isn't done at every step.
        if len(losses) == steps_a_report or step + 1 == steps:
            mean, losses = torch.stack(losses).mean().item(), []
            if not math.isfinite(mean):
                raise Diverged(f"the loss became {mean} by step {step + 1}; lower learning_rate")
            if context.report((step + 1) / steps, {"loss": mean}) == "stop":
                return

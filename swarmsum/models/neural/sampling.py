"""Summaries drawn at random from a network, many for each example."""

import torch

from swarmsum.data.vocabulary import BREAK, END, PAD
from swarmsum.models.base import Diverged
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.network import Network


@torch.inference_mode()
def sample(network: Network, source: Source, count: int, max_length: int) -> list[list[list[int]]]:
    """Token ids without END. All examples share the random numbers, so that an example's drafts
    don't depend on its batch."""
    state, device, examples = network.start(source), source.ids.device, len(source.ids)
    state.beams = {name: each.repeat_interleave(count, 1) for name, each in state.beams.items()}
    # At each step, the drafts' numbers are spread evenly between 0 and 1.
    random = torch.Generator().manual_seed(0)
    strata = torch.rand(max_length, count, generator=random).argsort(1)
    draws = ((strata + torch.rand(max_length, count, generator=random)) / count).to(device)

    tokens = torch.full((examples, count), BREAK, device=device)
    has_ended, written = torch.zeros_like(tokens, dtype=torch.bool), []
    for draw in draws:
        totals = network.step(state, tokens).float().cumsum(-1)
        if totals[..., -1].isnan().any():
            raise Diverged("the model's probabilities are NaN; lower learning_rate")
        tokens = torch.searchsorted(totals, (draw * totals[..., -1])[..., None])[..., 0]
        has_ended |= tokens == END
        written.append(tokens.masked_fill(has_ended, PAD))
        if has_ended.all():
            break
    drafts = torch.stack(written, -1).tolist()
    return [[[token for token in draft if token != PAD] for draft in own] for own in drafts]

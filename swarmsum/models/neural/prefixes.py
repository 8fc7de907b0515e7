"""Where in the source the last tokens written continue.

prefixes[n] is 1 at each place that follows the last n + 1 tokens, and 0 elsewhere.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from swarmsum.data.vocabulary import BREAK

PREFIX_LENGTHS = 3


def all_prefixes(ids: Tensor, places: Tensor) -> list[Tensor]:
    """Each (B, T, S), as are the `places` at which the source has each of the target's tokens."""
    first = (ids == BREAK).float()[:, None]
    follows = F.pad(torch.cat([first, places[:, :-1]], dim=1), (1, -1))
    prefixes = [follows]
    for _ in range(PREFIX_LENGTHS - 1):
        prefixes.append(follows * F.pad(prefixes[-1], (1, -1, 1, -1)))
    return prefixes


def next_prefixes(ids: Tensor, prefixes: Tensor, tokens: Tensor) -> Tensor:
    """(B, K, lengths, S), after the (B, K) tokens."""
    follows = tokens[:, :, None] == F.pad(ids[:, None], (1, -1), value=-1)
    # A prefix is one token longer than the one that ended a place earlier, a step ago.
    return F.pad(prefixes, (1, -1, 1, -1), value=1.0) * follows[:, :, None]

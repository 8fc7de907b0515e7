"""Beam search over many examples at once."""

import torch
from torch import Tensor

from swarmsum.data.vocabulary import BREAK, END, PAD, UNKNOWN
from swarmsum.models.base import Diverged
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.network import Network
from swarmsum.models.neural.settings import BeamSettings


@torch.inference_mode()
def beam_search(network: Network, source: Source, settings: BeamSettings) -> list[list[int]]:
    """The best summary of each example, as token ids without END.

    Each step keeps the best `beam_size` extensions. Those that end are set aside, and an example
    is done when `beam_size` have ended. If none has by `max_length`, the best live one is used.
    """
    device, width = source.ids.device, settings.beam_size
    state = network.start(source)
    live = list(range(len(source.ids)))
    ended: list[list[tuple[float, list[int]]]] = [[] for _ in live]
    written = torch.full((len(live), 1, 1), BREAK, device=device)  # (examples, beams, tokens)
    totals = torch.zeros(len(live), 1, device=device)
    # Held to the minimum, the summary of a shorter source would be filled with nonsense.
    is_long = (source.ids != PAD).sum(1, keepdim=True) > settings.min_length
    shortest = (is_long * settings.min_length).clamp_(min=1)
    earliest_end = int(shortest.min())

    for length in range(settings.max_length):
        probabilities = network.step(state, written[:, :, -1])
        _forbid(probabilities, written, length, settings.block_ngrams, length >= shortest)
        # No beam contributes more than `width`, so only that many need a logarithm.
        likeliest, words = probabilities.topk(min(width, probabilities.shape[-1]), sorted=False)
        candidates = (totals[:, :, None] + likeliest.log()).flatten(1)
        totals, picked = candidates.topk(min(width, candidates.shape[1]))
        tokens, parents = words.flatten(1).gather(1, picked), picked // words.shape[-1]
        rows = torch.arange(len(live), device=device)

        ending = tokens == END
        if length >= earliest_end and ending.any():
            for row, beam in (ending & (totals > -torch.inf)).nonzero().tolist():
                score = totals[row, beam].item() / (length + 1) ** settings.length_penalty
                ended[live[row]].append((score, written[row, parents[row, beam], 1:].tolist()))
            totals = totals.masked_fill(ending, -torch.inf)
            going = [row for row, example in enumerate(live) if len(ended[example]) < width]
            if len(going) < len(live):
                live, rows = [live[row] for row in going], rows[going]
                totals, tokens, parents = totals[rows], tokens[rows], parents[rows]
                shortest = shortest[rows]
                state.memory = {name: each[rows] for name, each in state.memory.items()}

        if not live:
            break
        origins = (rows[:, None] * written.shape[1] + parents).flatten()
        written = torch.cat([_select(written, origins, tokens), tokens[:, :, None]], dim=2)
        state.beams = {name: _select(each, origins, tokens) for name, each in state.beams.items()}

    if totals.isnan().any():
        raise Diverged("the model's probabilities are NaN; lower learning_rate")
    for row, example in enumerate(live):
        if not ended[example]:
            ended[example].append((0.0, _whole_sentences(written[row, 0, 1:].tolist())))
    return [max(candidates, key=lambda each: each[0])[1] for candidates in ended]


def _select(beams: Tensor, origins: Tensor, like: Tensor) -> Tensor:
    return beams.flatten(0, 1).index_select(0, origins).unflatten(0, like.shape)


def _forbid(
    probabilities: Tensor, written: Tensor, length: int, blocked: int, may_end: Tensor
) -> None:
    """Zeroes what may not come next. A summary ends only after a sentence, and none is empty."""
    after_break = written[:, :, -1] == BREAK
    if 0 < blocked <= length:
        seen = written.unfold(2, blocked, 1)  # (examples, beams, n-grams, their tokens)
        repeats = (seen[..., :-1] == written[:, :, None, written.shape[2] - blocked + 1 :]).all(-1)
        # N-grams across a break are free, or no two sentences could end or begin alike.
        repeats &= (seen != BREAK).all(-1)
        probabilities.scatter_(2, seen[..., -1] * repeats, 0.0)
    probabilities[:, :, PAD : UNKNOWN + 1] = 0
    probabilities[:, :, BREAK].clamp_(min=1e-30).masked_fill_(after_break, 0)
    probabilities[:, :, END].mul_(after_break & may_end)


def _whole_sentences(tokens: list[int]) -> list[int]:
    ends = [index for index, token in enumerate(tokens) if token == BREAK]
    return tokens[: ends[-1] + 1] if ends else tokens

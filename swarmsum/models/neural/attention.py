"""The attention that reads the source and points into it.

Shapes: B examples, S source tokens, T target tokens, K beams. In decoding the K beams take the
place of T, so the source is never repeated.
"""

import torch
from torch import Tensor, nn

from swarmsum.data.vocabulary import PAD
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.coverage import covered_attention
from swarmsum.models.neural.network import DecoderState
from swarmsum.models.neural.prefixes import PREFIX_LENGTHS, all_prefixes, next_prefixes
from swarmsum.models.neural.settings import CopySettings

_MASKED = -1e9


class Attention(nn.Module):
    """Scores are query . memory + w coverage, or v . tanh(query + key + w coverage)."""

    def __init__(
        self, settings: CopySettings, state: int, memory: int, additive: bool, scale: float = 1.0
    ) -> None:
        super().__init__()
        self.settings, self.additive, self.scale = settings, additive, scale
        self.query = nn.Linear(state, memory)
        if additive:
            self.key = nn.Linear(memory, memory, bias=False)
            self.energy = nn.Linear(memory, 1, bias=False)
        if settings.prefix_bias:
            self.prefix = nn.Linear(state, PREFIX_LENGTHS)
            nn.init.constant_(self.prefix.bias, 2.0)
        if settings.coverage:
            self.coverage_bias = nn.Parameter(
                torch.zeros(memory) if additive else torch.tensor(-1.0)
            )

    def start(self, source: Source, memory: Tensor) -> DecoderState:
        examples, length = source.ids.shape
        bias = torch.where(source.ids == PAD, _MASKED, 0.0)
        if source.bias is not None:
            bias = bias + source.bias
        state = DecoderState({"memory": memory, "ids": source.ids, "bias": bias[:, None]}, {})
        if self.additive:
            state.memory["keys"] = self.key(memory)[:, None]
        if self.settings.coverage:
            state.beams["coverage"] = bias.new_zeros(examples, 1, length)
        if self.settings.prefix_bias:
            state.beams["prefixes"] = bias.new_zeros(examples, 1, PREFIX_LENGTHS, length)
        return state

    def all_steps(
        self, state: DecoderState, states: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Dot-product attention and its coverage, each (B, T, S), from the first state."""
        shared = state.memory
        prefixes = all_prefixes(shared["ids"], places) if self.settings.prefix_bias else []
        scores = self._biased(self._dot(states, shared), states, shared, prefixes)
        if self.settings.coverage:
            return covered_attention(scores, self.coverage_bias)
        return scores.softmax(-1), None

    def one_step(self, state: DecoderState, states: Tensor, tokens: Tensor) -> Tensor:
        """(B, K, S), after the (B, K) tokens."""
        shared, beams, prefixes = state.memory, state.beams, []
        if self.settings.prefix_bias:
            beams["prefixes"] = next_prefixes(shared["ids"], beams["prefixes"], tokens)
            prefixes = list(beams["prefixes"].unbind(2))
        if self.additive:
            summed = shared["keys"] + self.query(states)[:, :, None]  # (B, K, S, memory)
            if self.settings.coverage:
                summed = torch.addcmul(summed, beams["coverage"][..., None], self.coverage_bias)
            scores = self.energy(summed.tanh())[..., 0]
        else:
            scores = self._dot(states, shared)
            if self.settings.coverage:
                scores = torch.addcmul(scores, self.coverage_bias, beams["coverage"])
        attention = self._biased(scores, states, shared, prefixes).softmax(-1)
        if self.settings.coverage:
            beams["coverage"] = beams["coverage"] + attention
        return attention

    def coverage_loss(
        self, attention: Tensor, coverage: Tensor | None, progress: float
    ) -> Tensor | float:
        """For each of the (B, T) steps."""
        settings = self.settings
        if coverage is None or not settings.coverage_weight or progress < settings.coverage_start:
            return 0.0
        return settings.coverage_weight * torch.minimum(attention, coverage).sum(-1)

    def _dot(self, states: Tensor, shared: dict[str, Tensor]) -> Tensor:
        return (self.scale * self.query(states)) @ shared["memory"].transpose(1, 2)

    def _biased(
        self, scores: Tensor, states: Tensor, shared: dict[str, Tensor], prefixes: list[Tensor]
    ) -> Tensor:
        scores = scores + shared["bias"]
        if prefixes:
            for bias, places in zip(self.prefix(states).split(1, -1), prefixes, strict=True):
                scores = torch.addcmul(scores, bias, places)
        return scores

"""The recurrent network: a bidirectional encoder, a decoder, attention and the copy head.

Shapes: B examples, S source tokens, T target tokens, K beams. With dot-product attention and no
input feeding, training runs the decoder over all T steps at once.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import PAD
from swarmsum.models.base import setting
from swarmsum.models.neural.attention import Attention
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.bidirectional import Bidirectional, states_of
from swarmsum.models.neural.copy_head import CopyHead
from swarmsum.models.neural.embedding import Embedding
from swarmsum.models.neural.network import DecoderState, Network, mean_loss, places_of, shifted
from swarmsum.models.neural.settings import CopySettings, NeuralSettings


class RecurrentSettings(NeuralSettings):
    cell: Literal["lstm", "gru"] = setting("lstm", "train", "Of the encoder and the decoder.")
    layers: int = setting(1, "train", "Of the encoder and the decoder.", ge=1, le=16)
    hidden_size: int = setting(96, "train", "Of each direction of the encoder.", ge=1)
    decoder_size: int | None = setting(None, "train", "Default: hidden_size.", ge=1)
    attention: Literal["dot", "additive"] = setting(
        "dot", "train", "Additive attention trains step by step, several times slower."
    )
    input_feeding: bool = setting(
        False, "train", "The decoder reads what it last attended to. Also step by step."
    )


class PointerSettings(CopySettings, RecurrentSettings):
    pass


class RecurrentNetwork(Network):
    def __init__(self, settings: PointerSettings, vocabulary_size: int) -> None:
        super().__init__()
        self.settings = settings
        width, hidden, layers = settings.embedding_size, settings.hidden_size, settings.layers
        state, memory = settings.decoder_size or hidden, 2 * hidden
        cell = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.embedding = Embedding(settings, vocabulary_size)
        self.encoder = Bidirectional(cell, width, hidden, layers, settings.dropout)
        self._parts = 2 if settings.cell == "lstm" else 1  # An LSTM also carries a cell state.
        self.bridge = nn.Linear(memory, self._parts * layers * state)
        read, between = width + memory * settings.input_feeding, settings.dropout * (layers > 1)
        self.decoder = cell(read, state, layers, batch_first=True, dropout=between)
        self.attention = Attention(settings, state, memory, settings.attention == "additive")
        self.head = CopyHead(settings, settings.copying, self.embedding.words, state + memory)

    def loss(self, source: Source, target: Tensor, progress: float) -> Tensor:
        state, previous, places = self.start(source), shifted(target), places_of(source, target)
        inputs = self.embedding.tokens(previous)
        if self.settings.input_feeding or self.settings.attention == "additive":
            tokens = zip(previous.split(1, 1), inputs.split(1, 1), strict=True)
            steps = [self._advance(state, *each) for each in tokens]
            seen, attention = (torch.cat(part, 1) for part in zip(*steps, strict=True))
            coverage = attention.cumsum(1) - attention if self.settings.coverage else None
        else:
            first = state.beams["carried"][:, 0].permute(2, 1, 0, 3).contiguous()
            states = states_of(self.decoder, inputs, first)
            attention, coverage = self.attention.all_steps(state, states, places)
            seen = torch.cat([states, attention @ state.memory["memory"]], -1)
        losses = self.head.losses(seen, inputs, attention, source.ids, target, places)
        return mean_loss(
            losses + self.attention.coverage_loss(attention, coverage, progress), target
        )

    def start(self, source: Source) -> DecoderState:
        memory, final = self.encoder(self.embedding.source(source), source.ids != PAD)
        state = self.attention.start(source, memory)
        shape = len(memory), 1, self.settings.layers, self._parts, -1
        state.beams["carried"] = self.bridge(final).tanh().view(shape)
        if self.settings.input_feeding:
            state.beams["read"] = torch.zeros_like(final[:, None])
        return state

    def step(self, state: DecoderState, tokens: Tensor) -> Tensor:
        inputs = self.embedding.tokens(tokens)
        seen, attention = self._advance(state, tokens, inputs)
        return self.head.probabilities(seen, inputs, attention, state.memory["ids"])

    def _advance(
        self, state: DecoderState, tokens: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The decoder's state beside what it reads, and its attention, after the (B, K) tokens."""
        beams = state.beams
        carried: list[Tensor] = []
        if self.settings.input_feeding:
            inputs = torch.cat([inputs, beams["read"]], -1)
        below, before = inputs.flatten(0, 1), beams["carried"].flatten(0, 1)
        for layer, weights in enumerate(self.decoder.all_weights):
            below = self._drop(below) if layer else below
            if self._parts == 2:
                carried += torch.lstm_cell(below, before[:, layer].unbind(1), *weights)
            else:
                carried.append(torch.gru_cell(below, before[:, layer, 0], *weights))
            below = carried[-self._parts]
        beams["carried"] = torch.stack(carried, 1).view_as(beams["carried"])
        states = below.view(*tokens.shape, -1)
        attention = self.attention.one_step(state, states, tokens)
        read = attention @ state.memory["memory"]
        if self.settings.input_feeding:
            beams["read"] = read
        return torch.cat([states, read], -1), attention

    def _drop(self, values: Tensor) -> Tensor:
        return F.dropout(values, self.settings.dropout, self.training)

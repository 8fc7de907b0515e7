"""The pointer-generator network: a BiLSTM encoder, an LSTM decoder, dot attention, a copy gate.

Shapes: B examples, S source tokens, T target tokens, K beams. In training the decoder runs over
all T steps at once. In decoding, the K beams take the place of T, so the source is never repeated.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import BREAK, PAD, UNKNOWN
from swarmsum.models.base import setting
from swarmsum.models.neural.batches import CUE_COUNT, Source
from swarmsum.models.neural.copy_head import CopyHead
from swarmsum.models.neural.coverage import covered_attention
from swarmsum.models.neural.network import DecoderState, Network
from swarmsum.models.neural.settings import NeuralSettings

_PREFIX_LENGTHS = 3
_MASKED = -1e9


class RecurrentSettings(NeuralSettings):
    embedding_size: int = setting(64, "train", "Shared by input and output.", ge=1)
    hidden_size: int = setting(96, "train", "Of each direction of the encoder.", ge=1)
    decoder_size: int | None = setting(None, "train", "Default: hidden_size.", ge=1)
    coverage: bool = setting(True, "train", "Attention knows where it has already been.")
    coverage_weight: float = setting(0.2, "train", "The weight of the coverage loss.", ge=0)
    coverage_start: float = setting(
        0.5, "train", "The share of training after which the coverage loss counts.", ge=0, le=1
    )
    prefix_bias: bool = setting(
        True, "train", "Draws attention to where the source continues the last tokens written."
    )
    source_cues: bool = setting(
        True, "train", "Tells the encoder each word's sentence number and frequency in the source."
    )


class RecurrentNetwork(Network):
    def __init__(self, settings: RecurrentSettings, vocabulary_size: int) -> None:
        super().__init__()
        self.settings = settings
        width, hidden = settings.embedding_size, settings.hidden_size
        state = settings.decoder_size or hidden
        self.embedding = nn.Embedding(vocabulary_size, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.read_forwards = nn.LSTM(width, hidden, batch_first=True)
        self.read_backwards = nn.LSTM(width, hidden, batch_first=True)
        self.bridge = nn.Linear(2 * hidden, 2 * state)
        self.decoder = nn.LSTM(width, state, batch_first=True)
        self.query = nn.Linear(state, 2 * hidden)
        self.output = nn.Linear(state + 2 * hidden, width)
        self.gate = nn.Linear(state + 2 * hidden + width, 1)
        self.head = CopyHead(self.embedding)
        if settings.source_cues:
            self.cues = nn.Embedding(CUE_COUNT, width)
            nn.init.normal_(self.cues.weight, std=0.3 * width**-0.5)
        if settings.prefix_bias:
            self.prefix = nn.Linear(state, _PREFIX_LENGTHS)
            nn.init.constant_(self.prefix.bias, 2.0)
        if settings.coverage:
            self.coverage_bias = nn.Parameter(torch.tensor(-1.0))

    def loss(self, source: Source, target: Tensor, progress: float) -> Tensor:
        settings = self.settings
        memory, hidden, cell = self._encode(source)
        previous = F.pad(target[:, :-1], (1, 0), value=BREAK)
        inputs = self._drop(self._embed(previous))
        states, _ = self.decoder(inputs, (hidden[None], cell[None]))  # (B, T, state)

        places = (target[:, :, None] == source.ids[:, None]).float()  # (B, T, S)
        prefixes = []
        if settings.prefix_bias:
            first = (source.ids == BREAK).float()[:, None]
            follows = F.pad(torch.cat([first, places[:, :-1]], dim=1), (1, -1))
            prefixes = [follows]
            for _ in range(_PREFIX_LENGTHS - 1):
                prefixes.append(follows * F.pad(prefixes[-1], (1, -1, 1, -1)))
        scores = self._scores(states, memory, _padding_bias(source), prefixes)

        written = target != PAD
        total = scores.new_zeros(())
        if settings.coverage:
            attention, coverage = covered_attention(scores, self.coverage_bias)
            if settings.coverage_weight and progress >= settings.coverage_start:
                repeated = torch.minimum(attention, coverage).sum(-1)
                total = settings.coverage_weight * (repeated * written).sum()
        else:
            attention = scores.softmax(-1)
        output, gate = self._read_out(states, attention, memory, inputs)
        likelihood = self.head.log_likelihood(output, gate[..., 0], attention, target, places)
        return (total - likelihood.sum()) / written.sum()

    def start(self, source: Source) -> DecoderState:
        memory, hidden, cell = self._encode(source)
        examples, length = source.ids.shape
        shared = {"memory": memory, "ids": source.ids, "padding": _padding_bias(source)}
        beams = {"hidden": hidden[:, None], "cell": cell[:, None]}
        if self.settings.coverage:
            beams["coverage"] = memory.new_zeros(examples, 1, length)
        if self.settings.prefix_bias:
            shared["preceding"] = F.pad(source.ids[:, None], (1, -1), value=-1)
            beams["prefixes"] = memory.new_zeros(examples, 1, _PREFIX_LENGTHS, length)
        return DecoderState(shared, beams)

    def step(self, state: DecoderState, tokens: Tensor) -> Tensor:
        shared, beams = state.memory, state.beams
        inputs = self._embed(tokens)  # (B, K, embedding)
        carried = beams["hidden"].flatten(0, 1), beams["cell"].flatten(0, 1)
        hidden, cell = torch.lstm_cell(inputs.flatten(0, 1), carried, *self.decoder.all_weights[0])
        beams["hidden"], beams["cell"] = (each.view(*tokens.shape, -1) for each in (hidden, cell))

        prefixes = []
        if self.settings.prefix_bias:
            follows = tokens[:, :, None] == shared["preceding"]  # (B, K, S)
            # A prefix is one token longer than the one that ended a place earlier, a step ago.
            shorter = F.pad(beams["prefixes"], (1, -1, 1, -1), value=1.0)
            beams["prefixes"] = shorter * follows[:, :, None]
            prefixes = list(beams["prefixes"].unbind(2))
        scores = self._scores(beams["hidden"], shared["memory"], shared["padding"], prefixes)

        if self.settings.coverage:
            attention = scores.addcmul_(self.coverage_bias, beams["coverage"]).softmax(-1)
            beams["coverage"] = beams["coverage"] + attention
        else:
            attention = scores.softmax(-1)
        output, gate = self._read_out(beams["hidden"], attention, shared["memory"], inputs)
        return self.head.probabilities(output, gate, attention, shared["ids"])

    def _encode(self, source: Source) -> tuple[Tensor, Tensor, Tensor]:
        """The memory (B, S, 2 hidden), and the decoder's first hidden and cell states."""
        inputs = self._embed(source.ids)
        if self.settings.source_cues:
            cues = F.embedding_bag(source.cues.flatten(0, 1), self.cues.weight, mode="sum")
            inputs = inputs + cues.view_as(inputs) * inputs.shape[-1] ** 0.5
        inputs = self._drop(inputs)

        # Packed sequences miss the CPU's fused kernel. Reversing each row within its own length
        # keeps padding out of both directions just as well.
        examples, length = source.ids.shape
        last = (source.ids != PAD).sum(1, keepdim=True) - 1
        steps = torch.arange(length, device=last.device)
        row_starts = length * torch.arange(examples, device=last.device)[:, None]
        mirror = (row_starts + torch.where(steps <= last, last - steps, steps)).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view_as(rows)

        forwards = self.read_forwards(inputs)[0]
        backwards = reverse(self.read_backwards(reverse(inputs))[0])
        final = forwards.flatten(0, 1).index_select(0, (row_starts + last).flatten())
        hidden, cell = self.bridge(torch.cat([final, backwards[:, 0]], -1)).tanh().chunk(2, -1)
        return torch.cat([forwards, backwards], -1), hidden.contiguous(), cell.contiguous()

    def _scores(
        self, states: Tensor, memory: Tensor, padding: Tensor, prefixes: list[Tensor]
    ) -> Tensor:
        """Attention logits. prefixes[n] is 1 at places that follow the last n + 1 tokens."""
        scores = self.query(states) @ memory.transpose(1, 2) + padding
        if prefixes:
            for bias, places in zip(self.prefix(states).split(1, -1), prefixes, strict=True):
                scores = torch.addcmul(scores, bias, places)
        return scores

    def _read_out(
        self, states: Tensor, attention: Tensor, memory: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        seen = torch.cat([states, attention @ memory], -1)
        return self._drop(self.output(seen)), self.gate(torch.cat([seen, inputs], -1))

    def _embed(self, ids: Tensor) -> Tensor:
        known = torch.where(ids < self.embedding.num_embeddings, ids, UNKNOWN)
        return self.embedding(known) * self.embedding.embedding_dim**0.5

    def _drop(self, values: Tensor) -> Tensor:
        return F.dropout(values, self.settings.dropout, self.training)


def _padding_bias(source: Source) -> Tensor:
    return torch.where(source.ids == PAD, _MASKED, 0.0)[:, None]

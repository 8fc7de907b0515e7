"""The Transformer (Vaswani et al., 2017), with the norm before each part, and the copy head.

Shapes: B examples, S source tokens, T target tokens, K beams, H heads, D a head's width.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import PAD
from swarmsum.models.base import setting
from swarmsum.models.neural.attention import Attention
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.copy_head import CopyHead
from swarmsum.models.neural.embedding import Embedding
from swarmsum.models.neural.network import DecoderState, Network, mean_loss, places_of, shifted
from swarmsum.models.neural.settings import CopySettings, NeuralSettings


class TransformerSettings(CopySettings, NeuralSettings):
    embedding_size: int = setting(96, "train", "The model's width; a multiple of heads.", ge=1)
    heads: int = setting(4, "train", "Attention heads.", ge=1)
    encoder_layers: int = setting(2, "train", "The encoder's depth.", ge=1, le=48)
    decoder_layers: int = setting(1, "train", "The decoder's depth.", ge=1, le=48)
    feed_forward_size: int = setting(192, "train", "Of each hidden feed-forward layer.", ge=1)
    feed_forward_layers: int = setting(1, "train", "Hidden layers in each block.", ge=1, le=8)
    learning_rate: float = setting(0.003, "train", "The peak rate.", gt=0)
    warm_up: float = setting(0.08, "train", "The share of training with a rising rate.", ge=0, lt=1)


class MultiHead(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)

    def keys_and_values(self, rows: Tensor) -> Tensor:
        """(B, 2, H, length, D)"""
        return self.key_value(rows).unflatten(-1, (2, self.heads, -1)).permute(0, 2, 3, 1, 4)

    def forward(
        self, rows: Tensor, read: Tensor, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        queries = self.query(rows).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = read.unbind(1)
        mixed = F.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
        return self.out(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, settings: TransformerSettings, in_decoder: bool) -> None:
        super().__init__()
        width, inner = settings.embedding_size, settings.feed_forward_size
        self.own = MultiHead(width, settings.heads)
        if in_decoder:
            self.cross = MultiHead(width, settings.heads)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width))
        for sizes in itertools.pairwise([width] + [inner] * settings.feed_forward_layers):
            self.feed_forward.extend([nn.Linear(*sizes), nn.ReLU()])
        self.feed_forward.append(nn.Linear(inner, width))
        self.drop = nn.Dropout(settings.dropout)

    def encode(self, rows: Tensor, mask: Tensor) -> Tensor:
        normed = self.own.norm(rows)
        rows = rows + self.drop(self.own(normed, self.own.keys_and_values(normed), mask))
        return rows + self.drop(self.feed_forward(rows))

    def decode(
        self, rows: Tensor, source: Tensor, mask: Tensor, past: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Of (B, T, width) rows at once, or of (B, K, width) rows after each beam's `past`.

        Also returns the keys and values so far, which are the next step's past.
        """
        normed = self.own.norm(rows)
        if past is None:
            read = self.own.keys_and_values(normed)
            attended = self.own(normed, read, causal=True)
        else:
            normed = normed.flatten(0, 1)[:, None]
            read = torch.cat([past.flatten(0, 1), self.own.keys_and_values(normed)], dim=3)
            attended, read = self.own(normed, read).view_as(rows), read.unflatten(0, rows.shape[:2])
        rows = rows + self.drop(attended)
        rows = rows + self.drop(self.cross(self.cross.norm(rows), source, mask))
        return rows + self.drop(self.feed_forward(rows)), read


class TransformerNetwork(Network):
    def __init__(self, settings: TransformerSettings, vocabulary_size: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.embedding_size
        self.embedding = Embedding(settings, vocabulary_size)
        self.encoder = [Block(settings, False) for _ in range(settings.encoder_layers)]
        self.decoder = [Block(settings, True) for _ in range(settings.decoder_layers)]
        self.blocks = nn.ModuleList(self.encoder + self.decoder)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self._points = settings.copying != "none"
        if self._points:
            self.attention = Attention(settings, width, width, additive=False, scale=width**-0.5)
        seen = 2 * width if self._points else width
        self.head = CopyHead(settings, settings.copying, self.embedding.words, seen)

    def loss(self, source: Source, target: Tensor, progress: float) -> Tensor:
        state, places = self.start(source), places_of(source, target)
        inputs = self.embedding.tokens(shifted(target))
        rows = inputs + _positions(0, inputs)
        for layer, block in enumerate(self.decoder):
            rows, _ = block.decode(rows, state.memory[f"source{layer}"], state.memory["mask"], None)
        seen, attention, repeated = self.decoder_norm(rows), places, 0.0
        if self._points:
            attention, coverage = self.attention.all_steps(state, seen, places)
            repeated = self.attention.coverage_loss(attention, coverage, progress)  # type: ignore[assignment]
            seen = torch.cat([seen, attention @ state.memory["memory"]], -1)
        losses = self.head.losses(seen, inputs, attention, source.ids, target, places)
        return mean_loss(losses + repeated, target)

    def start(self, source: Source) -> DecoderState:
        mask = (source.ids != PAD)[:, None, None]
        rows = self.embedding.source(source)
        rows = rows + _positions(0, rows)
        for block in self.encoder:
            rows = block.encode(rows, mask)
        memory = self.encoder_norm(rows)
        state = self.attention.start(source, memory) if self._points else DecoderState({}, {})
        state.memory |= {"mask": mask, "ids": source.ids}
        for layer, block in enumerate(self.decoder):
            read = block.cross.keys_and_values(memory)
            state.memory[f"source{layer}"] = read if self.training else read.contiguous()
            state.beams[f"past{layer}"] = read[:, None, :, :, :0]  # (B, K, 2, H, 0, D)
        return state

    def step(self, state: DecoderState, tokens: Tensor) -> Tensor:
        shared, beams, inputs = state.memory, state.beams, self.embedding.tokens(tokens)
        rows = inputs + _positions(beams["past0"].shape[4], inputs[:, :1])
        for layer, block in enumerate(self.decoder):
            read = shared[f"source{layer}"], shared["mask"], beams[f"past{layer}"]
            rows, beams[f"past{layer}"] = block.decode(rows, *read)
        seen = attention = self.decoder_norm(rows)
        if self._points:
            attention = self.attention.one_step(state, seen, tokens)
            seen = torch.cat([seen, attention @ shared["memory"]], -1)
        return self.head.probabilities(seen, inputs, attention, shared["ids"])


def _positions(first: int, like: Tensor) -> Tensor:
    """Sinusoids for the rows of a (B, length, width) tensor, from position `first` on."""
    _, length, width = like.shape
    columns = torch.arange(width, device=like.device)
    places = torch.arange(first, first + length, device=like.device)[:, None]
    return torch.sin(places * 10_000 ** (-(columns // 2 * 2) / width) + columns % 2 * torch.pi / 2)

"""The pointer-generator and beam search as See et al. write them: the oracle for the fast path.

One example, one hypothesis and one token at a time, with the whole extended distribution.
"""

import math
from collections import Counter
from typing import NamedTuple

import torch
from torch import nn

from swarmsum.data.vocabulary import BREAK, END, PAD, UNKNOWN


class State(NamedTuple):
    hidden: torch.Tensor
    cell: torch.Tensor
    coverage: torch.Tensor
    read: tuple


class Stepwise:
    """Computes with a RecurrentNetwork's parameters, on one source."""

    def __init__(self, network, source):
        self.network, self.settings, self.source = network, network.settings, list(source)
        self.size = network.embedding.num_embeddings
        self.ids = torch.tensor(self.source)
        inputs = torch.stack([self.embed(token) for token in self.source])
        if self.settings.source_cues:
            inputs = inputs + network.cues(self.cues()).sum(1) * math.sqrt(inputs.shape[1])
        forwards = network.read_forwards(inputs)[0]
        backwards = network.read_backwards(inputs.flip(0))[0].flip(0)
        self.memory = torch.cat([forwards, backwards], 1)
        hidden, cell = network.bridge(torch.cat([forwards[-1], backwards[0]])).tanh().chunk(2)
        self.first = State(hidden[None], cell[None], inputs.new_zeros(len(self.source)), ())
        self.following = {}
        for place in range(len(self.source)):
            for length in range(1, min(place, 3) + 1):
                self.following.setdefault(tuple(self.source[place - length : place]), []).append(
                    place
                )

    def embed(self, token):
        weights = self.network.embedding.weight
        return weights[token if token < self.size else UNKNOWN] * math.sqrt(weights.shape[1])

    def cues(self):
        counts = Counter(self.source)
        numbers = [self.source[:place].count(BREAK) for place in range(len(self.source))]
        return torch.tensor(
            [
                [min(number, 15), 16 + min(numbers[-1] - number, 15), 32 + min(counts[token], 15)]
                for number, token in zip(numbers, self.source, strict=True)
            ]
        )

    def step(self, state, token):
        """The next token's distribution, the new state, and the coverage loss."""
        network, read = self.network, (*state.read, token)
        embedded = self.embed(token)
        _, (hidden, cell) = network.decoder(embedded[None], (state.hidden, state.cell))
        scores = self.memory @ network.query(hidden[0])
        if self.settings.prefix_bias:
            for length, bias in enumerate(network.prefix(hidden[0])[: len(read)], 1):
                places = torch.zeros_like(scores)
                places[self.following.get(read[-length:], [])] = 1
                scores = scores + bias * places
        if self.settings.coverage:
            scores = scores + network.coverage_bias * state.coverage
        attention = scores.softmax(0)
        seen = torch.cat([hidden[0], attention @ self.memory])
        logits = network.embedding.weight @ network.output(seen) + network.head.bias
        gate = network.gate(torch.cat([seen, embedded])).sigmoid()
        extra = max(max(self.source) + 1 - self.size, 0)
        extended = nn.functional.pad(gate * logits.softmax(0), (0, extra))
        extended = extended.index_add(0, self.ids, (1 - gate) * attention)
        repeated = torch.minimum(attention, state.coverage).sum()
        return extended, State(hidden, cell, state.coverage + attention, read), repeated

    def loss(self, target):
        """Summed over the target's tokens, coverage loss included."""
        state, previous, total = self.first, BREAK, 0
        for token in target:
            extended, state, repeated = self.step(state, previous)
            reachable = token < self.size or token in self.source
            total = total - extended[token if reachable else UNKNOWN].log()
            total = total + self.settings.coverage * self.settings.coverage_weight * repeated
            previous = token
        return total


def is_allowed(tokens, token, settings):
    after_break = not tokens or tokens[-1] == BREAK
    if token in (PAD, UNKNOWN) or (token == BREAK and after_break):
        return False
    if token == END:
        return after_break and len(tokens) >= max(settings.min_length, 1)
    size, grown = settings.block_ngrams, [*tokens, token]
    if not size or BREAK in grown[-size:]:
        return True
    return all(grown[start : start + size] != grown[-size:] for start in range(len(grown) - size))


@torch.inference_mode()
def beam_search(network, source, settings):
    model, width = Stepwise(network, source), settings.beam_size
    beams, ended = [(0.0, [], model.first)], []
    for length in range(settings.max_length):
        candidates = []
        for total, tokens, state in beams:
            extended, state, _ = model.step(state, tokens[-1] if tokens else BREAK)
            # Enough that `width` remain, whatever is forbidden.
            top = extended.topk(min(width + length + 4, len(extended)))
            found = 0
            for chance, token in zip(top.values.tolist(), top.indices.tolist(), strict=True):
                if found < width and chance > 0 and is_allowed(tokens, token, settings):
                    candidates.append((total + math.log(chance), [*tokens, token], state))
                    found += 1
        best = sorted(candidates, key=lambda candidate: -candidate[0])[:width]
        beams = [beam for beam in best if beam[1][-1] != END]
        ended += [
            (total / (length + 1) ** settings.length_penalty, tokens[:-1])
            for total, tokens, _ in best
            if tokens[-1] == END
        ]
        if len(ended) >= width or not beams:
            break
    if ended:
        return max(ended, key=lambda each: each[0])[1]
    tokens = beams[0][1]
    return tokens[: len(tokens) - tokens[::-1].index(BREAK)] if BREAK in tokens else tokens

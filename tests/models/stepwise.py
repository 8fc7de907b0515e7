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
    carried: object
    context: torch.Tensor
    coverage: torch.Tensor
    read: tuple


class Stepwise:
    """Computes with a RecurrentNetwork's parameters, on one source."""

    def __init__(self, network, source):
        self.network, self.settings, self.source = network, network.settings, list(source)
        self.words = network.embedding.words.weight
        memory = torch.stack([self.embed(token) for token in self.source])
        if self.settings.source_cues:
            memory = memory + network.embedding.cues(self.cues()).sum(1) * math.sqrt(
                memory.shape[1]
            )
        for ahead, back in zip(network.encoder.forwards, network.encoder.backwards, strict=True):
            forwards, backwards = ahead(memory)[0], back(memory.flip(0))[0].flip(0)
            memory = torch.cat([forwards, backwards], 1)
        self.memory, is_lstm = memory, self.settings.cell == "lstm"
        first = network.bridge(torch.cat([forwards[-1], backwards[0]])).tanh()
        first = first.view(self.settings.layers, 1 + is_lstm, -1).unbind(1)
        nothing_yet = torch.zeros(memory.shape[1]), torch.zeros(len(memory)), ()
        self.first = State(first if is_lstm else first[0], *nothing_yet)
        self.following = {}
        for place in range(len(self.source)):
            for length in range(1, min(place, 3) + 1):
                before = tuple(self.source[place - length : place])
                self.following.setdefault(before, []).append(place)
        if self.settings.copying == "only":
            self.source[0] = END
        self.ids = torch.tensor(self.source)

    def embed(self, token):
        size, width = self.words.shape
        return self.words[token if token < size else UNKNOWN] * math.sqrt(width)

    def cues(self):
        counts = Counter(self.source)
        numbers = [self.source[:place].count(BREAK) for place in range(len(self.source))]
        return torch.tensor(
            [
                [min(number, 15), 16 + min(numbers[-1] - number, 15), 32 + min(counts[token], 15)]
                for number, token in zip(numbers, self.source, strict=True)
            ]
        )

    def attend(self, hidden, coverage, read):
        layers, settings = self.network.attention, self.settings
        covered = layers.coverage_bias * coverage[:, None] if settings.coverage else 0
        if settings.attention == "additive":
            scores = layers.energy(
                (layers.key(self.memory) + layers.query(hidden) + covered).tanh()
            )
        else:
            scores = self.memory @ layers.query(hidden)[:, None] + covered
        scores = scores[:, 0]
        if settings.prefix_bias:
            for length, bias in enumerate(layers.prefix(hidden)[: len(read)], 1):
                places = torch.zeros_like(scores)
                places[self.following.get(read[-length:], [])] = 1
                scores = scores + bias * places
        return scores.softmax(0)

    def step(self, state, token):
        """The next token's distribution, the new state, and the coverage loss."""
        head, settings, read = self.network.head, self.settings, (*state.read, token)
        embedded = self.embed(token)
        fed = torch.cat([embedded, state.context]) if settings.input_feeding else embedded
        (hidden,), carried = self.network.decoder(fed[None], state.carried)
        attention = self.attend(hidden, state.coverage, read)
        context = attention @ self.memory
        seen, written, gate = torch.cat([hidden, context]), torch.zeros(len(self.words)), 0
        if settings.copying != "only":
            words = self.words if settings.tie_embeddings else head.words.weight
            written, gate = (words @ head.output(seen) + head.bias).softmax(0), 1
        if settings.copying == "gate":
            gate = head.gate(torch.cat([seen, embedded])).sigmoid()
        extended = nn.functional.pad(
            gate * written, (0, max(max(self.source) + 1 - len(written), 0))
        )
        extended = extended.index_add(0, self.ids, (1 - gate) * attention)
        repeated = torch.minimum(attention, state.coverage).sum()
        return extended, State(carried, context, state.coverage + attention, read), repeated

    def loss(self, target):
        """Summed over the target's tokens, coverage loss included."""
        settings, state, previous, total = self.settings, self.first, BREAK, 0
        for token in target:
            extended, state, repeated = self.step(state, previous)
            if token in self.source and settings.copying != "none":
                total = total - extended[token].log()
            elif settings.copying != "only":
                total = total - extended[token if token < len(self.words) else UNKNOWN].log()
            total = total + settings.coverage * settings.coverage_weight * repeated
            previous = token
        return total


def is_allowed(source, tokens, token, settings):
    after_break = not tokens or tokens[-1] == BREAK
    if token in (PAD, UNKNOWN) or (token == BREAK and after_break):
        return False
    if token == END:
        minimum = settings.min_length if len(source) > settings.min_length else 0
        return after_break and len(tokens) >= max(minimum, 1)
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
                if found < width and chance > 0 and is_allowed(source, tokens, token, settings):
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

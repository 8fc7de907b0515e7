"""See et al.'s (2017) mixture of writing a word from the vocabulary and copying it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import PAD, UNKNOWN

_TINY = 1e-12
_LOGITS_A_PIECE = 2**19


class CopyHead(nn.Module):
    """P(w) = gate * P_vocabulary(w) + (1 - gate) * (the attention on w's places in the source)."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        # In a list, the tied embedding isn't registered, or saved, a second time.
        self._tied = [embedding]
        self.size = embedding.num_embeddings
        self.bias = nn.Parameter(torch.zeros(self.size))

    def log_likelihood(
        self, output: Tensor, gate: Tensor, attention: Tensor, target: Tensor, places: Tensor
    ) -> Tensor:
        """Each target token's log-probability, without building the extended distribution.

        output (B, T, embedding); gate, a logit, and target (B, T); attention and places (B, T, S),
        where places is 1 wherever the source has the target's word.
        """
        known = target < self.size
        labels = torch.where(known, target, UNKNOWN).flatten()
        written = -self._cross_entropy(output.flatten(0, 1), labels).view_as(target)
        # An unknown word counts as UNKNOWN only if it can't be copied.
        written = written.masked_fill(~known & (places.amax(-1) > 0), -torch.inf)
        copied = torch.log((attention * places).sum(-1) + _TINY)
        # In log space, a saturated gate gives a large loss instead of NaN.
        gate = gate.float()
        mixed = torch.logaddexp(F.logsigmoid(gate) + written, F.logsigmoid(-gate) + copied)
        return mixed * (target != PAD)

    def _cross_entropy(self, output: Tensor, labels: Tensor) -> Tensor:
        def of(rows: Tensor, words: Tensor) -> Tensor:
            logits = F.linear(rows, self._tied[0].weight, self.bias)
            return F.cross_entropy(logits.float(), words, reduction="none")

        if output.is_cuda:
            return of(output, labels)
        # A CPU skips the padding, and takes pieces that fit its cache. One large tensor would be
        # fetched from the operating system anew at every step.
        real = (labels != PAD).nonzero()[:, 0]
        size = max(_LOGITS_A_PIECE // self.size, 128)
        losses = torch.cat([*map(of, output[real].split(size), labels[real].split(size))])
        return losses.new_zeros(len(labels)).index_copy(0, real, losses)

    def probabilities(self, output: Tensor, gate: Tensor, attention: Tensor, ids: Tensor) -> Tensor:
        """(B, K, words) from output (B, K, embedding), gate (B, K, 1), attention (B, K, S).

        ids (B, S) numbers each source's unknown words on from the vocabulary's size.
        """
        write = torch.sigmoid(gate)
        written = F.linear(output, self._tied[0].weight, self.bias).softmax(-1).mul_(write)
        extended = F.pad(written, (0, ids.shape[1]))
        return extended.scatter_add_(2, ids[:, None].expand_as(attention), attention * (1 - write))

"""See et al.'s (2017) mixture of writing a word from the vocabulary and copying it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import END, PAD, UNKNOWN
from swarmsum.models.neural.settings import NeuralSettings

_TINY = 1e-12
_LOGITS_A_PIECE = 2**19


class CopyHead(nn.Module):
    """P(w) = gate * P_vocabulary(w) + (1 - gate) * (the attention on w's places in the source).

    The gate is fixed at 1 if `copying` is none, and at 0 if it is only.
    """

    def __init__(
        self, settings: NeuralSettings, copying: str, embedding: nn.Embedding, seen: int
    ) -> None:
        """`seen` is the width of the decoder's state and what it has read."""
        super().__init__()
        self.settings, self.copying, self.size = settings, copying, embedding.num_embeddings
        # In a list, the tied embedding isn't registered, or saved, a second time.
        self._tied = [embedding]
        if copying != "only":
            width = embedding.embedding_dim
            self.output = nn.Linear(seen, width)
            self.bias = nn.Parameter(torch.zeros(self.size))
            if not settings.tie_embeddings:
                self.words = nn.Linear(width, self.size, bias=False)
        if copying == "gate":
            self.gate = nn.Linear(seen + embedding.embedding_dim, 1)

    def losses(
        self,
        seen: Tensor,
        inputs: Tensor,
        attention: Tensor,
        ids: Tensor,
        target: Tensor,
        places: Tensor,
    ) -> Tensor:
        """Each of the (B, T) target tokens' loss, without building the extended distribution.

        attention and places are (B, T, S); places is 1 wherever the source has the target's word.
        """
        if self.copying == "only":
            places = (target[:, :, None] == _with_end(ids)[:, None]).float()
            # A word that isn't in the source is out of reach, and teaches nothing.
            return -torch.log((attention * places).sum(-1) + _TINY) * places.amax(-1)
        known = target < self.size
        labels = torch.where(known, target, UNKNOWN)
        written, uniform = self._log_probabilities(
            self._output(seen).flatten(0, 1), labels.flatten()
        )
        likelihood = written.view_as(target)
        if self.copying == "gate":
            # An unknown word counts as UNKNOWN only if it can't be copied.
            written = likelihood.masked_fill(~known & (places.amax(-1) > 0), -torch.inf)
            copied = torch.log((attention * places).sum(-1) + _TINY)
            # In log space, a saturated gate gives a large loss instead of NaN.
            gate = self.gate(torch.cat([seen, inputs], -1))[..., 0].float()
            likelihood = torch.logaddexp(F.logsigmoid(gate) + written, F.logsigmoid(-gate) + copied)
        return -torch.lerp(likelihood, uniform.view_as(target), self.settings.label_smoothing)

    def probabilities(self, seen: Tensor, inputs: Tensor, attention: Tensor, ids: Tensor) -> Tensor:
        """(B, K, words). ids (B, S) numbers each source's unknown words on from the vocabulary."""
        if self.copying == "only":
            extended = attention.new_zeros(*attention.shape[:2], self.size + ids.shape[1])
            return extended.scatter_add_(2, _with_end(ids)[:, None].expand_as(attention), attention)
        written = self._logits(self._output(seen)).softmax(-1)
        if self.copying == "none":
            return written
        write = torch.sigmoid(self.gate(torch.cat([seen, inputs], -1)))
        extended = F.pad(written.mul_(write), (0, ids.shape[1]))
        return extended.scatter_add_(2, ids[:, None].expand_as(attention), attention * (1 - write))

    def _output(self, seen: Tensor) -> Tensor:
        return F.dropout(self.output(seen), self.settings.dropout, self.training)

    def _logits(self, output: Tensor) -> Tensor:
        words = self._tied[0] if self.settings.tie_embeddings else self.words
        return F.linear(output, words.weight, self.bias)

    def _log_probabilities(self, output: Tensor, labels: Tensor) -> Tensor:
        """(2, rows): of the label, and the mean over the vocabulary if smoothing needs it."""

        def of(rows: Tensor, words: Tensor) -> Tensor:
            logs = self._logits(rows).float().log_softmax(-1)
            own = -F.nll_loss(logs, words, reduction="none")
            return torch.stack([own, logs.mean(-1) if self.settings.label_smoothing else own])

        if not output.is_cpu:
            return of(output, labels)
        # A CPU skips the padding, and takes pieces that fit its cache. One large tensor would be
        # fetched from the operating system anew at every step.
        real = (labels != PAD).nonzero()[:, 0]
        size = max(_LOGITS_A_PIECE // self.size, 128)
        found = torch.cat([*map(of, output[real].split(size), labels[real].split(size))], dim=1)
        return found.new_zeros(2, len(labels)).index_copy(1, real, found)


def _with_end(ids: Tensor) -> Tensor:
    """A pointer network ends its summary by pointing at the source's first place."""
    return F.pad(ids[:, 1:], (1, 0), value=END)

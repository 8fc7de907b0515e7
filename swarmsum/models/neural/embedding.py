"""Tokens as a network's input."""

from torch import Tensor, nn
from torch.nn import functional as F

from swarmsum.data.vocabulary import UNKNOWN
from swarmsum.models.neural.batches import CUE_COUNT, Source
from swarmsum.models.neural.settings import ReadingSettings


class Embedding(nn.Module):
    """A summary's tokens get their own word's vector alone, so no later token can show through."""

    def __init__(self, settings: ReadingSettings, vocabulary_size: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.embedding_size
        self.words = nn.Embedding(vocabulary_size, width)
        nn.init.normal_(self.words.weight, std=width**-0.5)
        if settings.source_cues:
            self.cues = nn.Embedding(CUE_COUNT, width)
            nn.init.normal_(self.cues.weight, std=0.3 * width**-0.5)
        self.extras = nn.ModuleList()
        """Modules that each turn a Source into (B, S, width), to be added to its words."""

    def tokens(self, ids: Tensor) -> Tensor:
        return self._drop(self._scaled(ids))

    def source(self, source: Source) -> Tensor:
        inputs = self._scaled(source.ids)
        if self.settings.source_cues:
            cues = F.embedding_bag(source.cues().flatten(0, 1), self.cues.weight, mode="sum")
            inputs = inputs + cues.view_as(inputs) * inputs.shape[-1] ** 0.5
        for extra in self.extras:
            inputs = inputs + extra(source)
        return self._drop(inputs)

    def _scaled(self, ids: Tensor) -> Tensor:
        known = ids.where(ids < self.words.num_embeddings, UNKNOWN)
        return self.words(known) * self.words.embedding_dim**0.5

    def _drop(self, values: Tensor) -> Tensor:
        return F.dropout(values, self.settings.dropout, self.training)

"""What the training loop and the beam search need of a network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from torch import Tensor, nn

from swarmsum.data.vocabulary import BREAK, PAD
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.embedding import Embedding


@dataclass
class DecoderState:
    memory: dict[str, Tensor]
    """What an example's beams share. Each tensor is (examples, ...)."""
    beams: dict[str, Tensor]
    """What each beam has of its own. Each tensor is (examples, beams, ...)."""


class Network(nn.Module, ABC):
    embedding: Embedding

    @abstractmethod
    def loss(self, source: Source, target: Tensor, progress: float) -> Tensor:
        """The mean over the target's tokens. `progress` is the share of training done."""

    @abstractmethod
    def start(self, source: Source) -> DecoderState:
        """The state before the first token, with one beam for each example."""

    @abstractmethod
    def step(self, state: DecoderState, tokens: Tensor) -> Tensor:
        """Reads (examples, beams) tokens into the state, and gives the next ones' probabilities.

        These are (examples, beams, words), where the words include the sources' unknown ones.
        """


def shifted(target: Tensor) -> Tensor:
    """What the decoder reads before each of the target's tokens."""
    return nn.functional.pad(target[:, :-1], (1, 0), value=BREAK)


def places_of(source: Source, target: Tensor) -> Tensor:
    """(examples, target, source): 1 wherever the source has the target's token."""
    return (target[:, :, None] == source.ids[:, None]).float()


def mean_loss(losses: Tensor, target: Tensor) -> Tensor:
    return losses.masked_fill(target == PAD, 0).sum() / (target != PAD).sum()

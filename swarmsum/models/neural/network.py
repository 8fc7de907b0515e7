"""What the training loop and the beam search need of a network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from torch import Tensor, nn

from swarmsum.models.neural.batches import Source


@dataclass
class DecoderState:
    memory: dict[str, Tensor]
    """What an example's beams share. Each tensor is (examples, ...)."""
    beams: dict[str, Tensor]
    """What each beam has of its own. Each tensor is (examples, beams, ...)."""


class Network(nn.Module, ABC):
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

"""What the training data shows, for settings that default to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swarmsum.data.example import Example
from swarmsum.data.text import summary_sentences, tokenize

_SAMPLE = 2000


@dataclass(frozen=True)
class Profile:
    examples: int
    summary_sentences: int
    """The median, as is the next."""
    summary_tokens: int
    long_summary_tokens: int
    """The 95th percentile."""
    text_columns: tuple[str, ...]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Profile":
        sample = examples[:: -(-len(examples) // _SAMPLE)]
        summaries = [example.references[0] for example in sample]
        tokens = [len(tokenize(summary)) for summary in summaries]
        sentences = [len(summary_sentences(summary)) for summary in summaries]
        typical, long = np.percentile(tokens, [50, 95]).round().astype(int).tolist()
        columns = ({**example.sections, **example.columns}.items() for example in sample)
        texts = {name: None for row in columns for name, value in row if isinstance(value, str)}
        return cls(len(examples), round(np.median(sentences)), typical, long, tuple(texts))

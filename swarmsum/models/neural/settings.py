"""The settings of the shared preparation, training loop and beam search."""

from swarmsum.models.base import Settings, setting


class NeuralSettings(Settings):
    vocabulary_size: int = setting(
        4000, "prepare", "The most words that can be written without copying.", ge=4
    )
    min_word_examples: int = setting(
        3, "prepare", "A word in fewer training examples than this is trained as unknown.", ge=1
    )
    max_source_tokens: int = setting(400, "prepare", "Sources are cut to this length.", ge=2)
    max_summary_tokens: int = setting(
        150, "prepare", "Training summaries are cut to this length.", ge=2
    )

    epochs: float = setting(
        4.0, "train", "Passes over the data; may be fractional. Default: more for less data.", gt=0
    )
    batch_size: int = setting(16, "train", "Examples in a step. Default: 8 for little data.", ge=1)
    learning_rate: float = setting(0.005, "train", "Adam's peak rate, decaying to zero.", gt=0)
    gradient_clip: float = setting(2.0, "train", "The largest gradient norm.", gt=0)
    dropout: float = setting(0.1, "train", "On embeddings and the decoder's output.", ge=0, lt=1)

    beam_size: int = setting(4, "decode", "Hypotheses kept; 1 is greedy.", ge=1, le=64)
    length_penalty: float = setting(
        1.0, "decode", "Log-probability is divided by length to this power.", ge=0, le=5
    )
    min_length: int = setting(
        0, "decode", "Tokens before a summary may end. Default: from the training summaries.", ge=0
    )
    max_length: int = setting(
        120,
        "decode",
        "Tokens at most; an unfinished last sentence is dropped. Default: as min_length's.",
        ge=1,
        le=5000,
    )
    block_ngrams: int = setting(
        3, "decode", "No run of this many tokens is written twice; 0 is off.", ge=0, le=100
    )

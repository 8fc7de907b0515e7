"""The settings of the shared training loop, beam search, embeddings and copy head."""

from pathlib import Path
from typing import Literal

from swarmsum.data.profile import Profile
from swarmsum.errors import UserError, require
from swarmsum.models.base import Settings, setting
from swarmsum.models.text_settings import EntitySettings, TextSettings
from swarmsum.models.trimming.choice import ChoiceSettings


class TrainingSettings(Settings):
    epochs: float = setting(
        4.0, "train", "Passes over the data; may be fractional. Default: more for less data.", ge=0
    )
    batch_size: int = setting(16, "train", "Examples in a step. Default: 8 for little data.", ge=1)
    training_optimizer: Literal["adam", "adagrad", "sgd"] = setting(
        "adam", "train", "Each needs its own learning rate: about 0.005, 0.15 and 1."
    )
    learning_rate: float = setting(0.005, "train", "The peak rate.", gt=0)
    schedule: Literal["linear", "cosine", "inverse-sqrt", "constant"] = setting(
        "linear", "train", "How the rate falls after the warm-up."
    )
    warm_up: float = setting(0.03, "train", "The share of training with a rising rate.", ge=0, lt=1)
    gradient_clip: float = setting(2.0, "train", "The largest gradient norm.", gt=0)
    patience: int = setting(
        0,
        "train",
        "Stops after so many epochs without a lower loss on a held-out twentieth of the training "
        "data, and keeps the best weights. 0 is off.",
        ge=0,
    )


class BeamSettings(Settings):
    beam_size: int = setting(4, "decode", "Hypotheses kept; 1 is greedy.", ge=1, le=64)
    length_penalty: float = setting(
        1.0, "decode", "Log-probability is divided by length to this power.", ge=0, le=5
    )
    min_length: int = setting(
        0,
        "decode",
        "Tokens before a summary may end, if its source has as many. "
        "Default: from the training summaries.",
        ge=0,
    )
    max_length: int = setting(
        120, "decode", "Tokens at most. Default: from the training summaries.", ge=1, le=5000
    )
    block_ngrams: int = setting(
        3, "decode", "No run of this many tokens is written twice; 0 is off.", ge=0, le=100
    )


class ReadingSettings(TrainingSettings, TextSettings):
    vocabulary_size: int = setting(
        4000, "prepare", "The most words that are known. Others can only be copied.", ge=4
    )
    min_word_examples: int = setting(
        3, "prepare", "A word in fewer training examples than this is trained as unknown.", ge=1
    )
    max_source_tokens: int = setting(400, "prepare", "Sources are cut to this length.", ge=2)

    embedding_size: int = setting(64, "train", "Of source and summary words.", ge=1)
    embeddings: Literal["learned", "file", "glove", "contextual"] = setting(
        "learned", "train", "From scratch, `vectors`, GloVe on the training data, or `encoder`."
    )
    vectors: str | None = setting(None, "train", "A GloVe or word2vec file.")
    encoder: str = setting(
        "allenai/scibert_scivocab_uncased", "train", "A BERT-like model's name or folder."
    )
    tune_encoder: bool = setting(False, "train", "Otherwise it is frozen, and its output cached.")
    encoder_learning_rate: float = setting(3e-5, "train", "Its peak rate, if tuned.", gt=0)
    source_cues: bool = setting(
        True, "train", "Tells the encoder each word's sentence number and frequency in the source."
    )
    dropout: float = setting(0.1, "train", "On embeddings and between layers.", ge=0, lt=1)

    def check(self, profile: Profile) -> None:
        super().check(profile)
        if self.embeddings == "contextual":
            require("transformers", "`embeddings: contextual`", "pretrained")
        if self.embeddings == "file" and not Path(self.vectors or "").is_file():
            raise UserError(f"embeddings: file needs `vectors`, and {self.vectors} is no file")


class NeuralSettings(ChoiceSettings, BeamSettings, ReadingSettings, EntitySettings):
    wording: Literal["free", "source"] = setting(
        "free",
        "decode",
        "`free` is the beam search's. `source` has no beam: it picks and shortens the source's "
        "own sentences, to match the network's `drafts`.",
    )
    drafts: int = setting(16, "decode", "Summaries drawn at random, for that.", ge=1, le=256)
    max_summary_tokens: int = setting(150, "prepare", "Training summaries are cut to this.", ge=2)
    tie_embeddings: bool = setting(True, "train", "The output layer is the embedding.")
    label_smoothing: float = setting(
        0.0, "train", "The share of the loss that is spread over the vocabulary.", ge=0, lt=1
    )
    cuda_graphs: bool = setting(
        False, "train", "On a GPU, replays each step as a CUDA graph. Unmeasured."
    )

    def check(self, profile: Profile) -> None:
        if self.embeddings == "contextual" and self.cuda_graphs:
            raise UserError("cuda_graphs can't capture contextual embeddings; turn it off")
        super().check(profile)


class CoverageSettings(Settings):
    coverage_weight: float = setting(0.2, "train", "The weight of the coverage loss.", ge=0)
    coverage_start: float = setting(
        0.5, "train", "The share of training after which the coverage loss counts.", ge=0, le=1
    )


class CopySettings(CoverageSettings):
    copying: Literal["gate", "only", "none"] = setting(
        "gate", "train", "A gate mixes copying with writing; `only` is a pointer network."
    )
    coverage: bool = setting(True, "train", "Attention knows where it has already been.")
    prefix_bias: bool = setting(
        True, "train", "Draws attention to where the source continues the last tokens written."
    )

"""An LSTM with attention in Keras 3, of our own design, and the worked example of a plug-in.

It uses nothing of swarmsum but the public names. KERAS_BACKEND chooses `torch` or `tensorflow`.
"""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from swarmsum.models import Diverged, Example, Settings, Setup, Summarizer, UserError, setting

os.environ.setdefault("KERAS_BACKEND", "torch")
try:
    import keras
except ImportError as error:
    raise UserError(
        f"keras-lstm can't import {error.name}: pip install 'swarmsum[keras]', "
        "or 'swarmsum[tensorflow]' for that backend"
    ) from None

PAD, UNKNOWN, START, END = range(4)
SPECIALS = ["<pad>", "<unk>", "<start>", "<end>"]
TOKEN = re.compile(r"\w+(?:[-']\w+)*|\S|\n")


class KerasSettings(Settings):
    vocabulary_size: int = setting(4000, "prepare", "The most words that it knows.", ge=5)
    max_source_tokens: int = setting(200, "prepare", "Sources are cut to this length.", ge=1)
    max_summary_tokens: int = setting(100, "prepare", "Summaries are cut to this length.", ge=1)
    embedding_size: int = setting(64, "train", "Of source and summary words.", ge=1)
    hidden_size: int = setting(64, "train", "Of each direction of the encoder.", ge=1)
    dropout: float = setting(0.1, "train", "On the decoder's output.", ge=0, lt=1)
    epochs: float = setting(4.0, "train", "Passes over the data; may be fractional.", ge=0)
    batch_size: int = setting(32, "train", "Examples in a step.", ge=1)
    learning_rate: float = setting(0.005, "train", "Adam's first rate, decaying to zero.", gt=0)
    block_ngrams: int = setting(3, "decode", "No run of so many tokens repeats; 0 is off.", ge=0)


class KerasLstm(Summarizer[KerasSettings]):
    settings_class = KerasSettings

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        return {
            "learning_rate": {"low": 1e-3, "high": 2e-2, "log": True},
            "hidden_size": [128, 256] if setup.gpu else [32, 64, 96],
            "dropout": {"low": 0.0, "high": 0.5},
            "block_ngrams": [0, 2, 3],
        }

    def fit(self, train: Sequence[Example]) -> None:
        settings = self.settings
        texts = (text for example in train for text in (example.source, example.references[0]))
        counts = Counter(token for text in texts for token in TOKEN.findall(text.lower()))
        common = [word for word, count in counts.most_common() if count > 1]
        keras.utils.set_random_seed(self.context.seed)
        self._build((SPECIALS + common)[: settings.vocabulary_size])

        batches = math.ceil(len(train) / settings.batch_size)
        steps, rng = math.ceil(settings.epochs * batches), np.random.default_rng(self.context.seed)
        rate = keras.optimizers.schedules.PolynomialDecay(
            settings.learning_rate, max(steps, 1), 0.0
        )
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        self._trainer.compile(
            keras.optimizers.Adam(rate, global_clipnorm=2.0), loss, jit_compile=False
        )
        for step in range(steps):
            if step % batches == 0:
                order = np.array_split(rng.permutation(len(train)), batches)
            examples = [train[index] for index in order[step % batches].tolist()]
            summaries = [example.references[0] for example in examples]
            target = self._encode(summaries, settings.max_summary_tokens)
            inputs = [self._sources(examples), target[:, :-1]]
            self._trainer.reset_metrics()
            value = float(self._trainer.train_on_batch(inputs, target[:, 1:], target[:, 1:] != PAD))
            if not math.isfinite(value):
                raise Diverged(f"the loss became {value} at step {step + 1}; lower learning_rate")
            if self.context.report((step + 1) / steps, {"loss": value}) == "stop":
                return

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        batches = (examples[start : start + 64] for start in range(0, len(examples), 64))
        return [summary for batch in batches for summary in self._decode_greedily(batch)]

    def save(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(self._words), "utf-8")
        np.savez(folder / "weights.npz", *self._trainer.get_weights())

    def load(self, folder: Path) -> None:
        self._build(json.loads((folder / "vocabulary.json").read_bytes()))
        with np.load(folder / "weights.npz") as arrays:
            self._trainer.set_weights(list(arrays.values()))

    def parameter_count(self) -> int:
        return self._trainer.count_params()

    def _build(self, words: list[str]) -> None:
        """Three models over the same layers: to train, to read a source, and to take one step."""
        settings, layers, state = self.settings, keras.layers, 2 * self.settings.hidden_size
        self._words, self._ids = words, {word: index for index, word in enumerate(words)}
        # With Keras's small default vectors, the decoder long ignores the source.
        spread = keras.initializers.RandomNormal(stddev=0.5)
        embed = layers.Embedding(len(words), settings.embedding_size, spread)
        encoder = layers.Bidirectional(
            layers.LSTM(state // 2, return_sequences=True, return_state=True)
        )
        for layer in encoder, encoder.forward_layer, encoder.backward_layer:
            layer.supports_masking = True  # They do, but some releases warn that they don't.
        decoder = layers.LSTM(state, return_sequences=True, return_state=True)
        attend, drop = layers.Attention(), layers.Dropout(settings.dropout)
        mix, predict = layers.Dense(state, "tanh"), layers.Dense(len(words))
        source, written = (keras.Input((None,), dtype="int32") for _ in range(2))
        mask = keras.ops.not_equal(source, PAD)

        def decode(memory: Any, carried: list[Any]) -> list[Any]:
            states, *carried = decoder(embed(written), initial_state=carried)
            read = attend([states, memory], mask=[None, mask])
            return [predict(drop(mix(layers.concatenate([states, read])))), *carried]

        memory, *ends = encoder(embed(source), mask=mask)
        first = [layers.concatenate(ends[part::2]) for part in range(2)]
        self._trainer = keras.Model([source, written], decode(memory, first)[0])
        self._reader = keras.Model(source, [memory, *first])
        given = [keras.Input((None, state)), keras.Input((state,)), keras.Input((state,))]
        self._stepper = keras.Model([source, written, *given], decode(given[0], given[1:]))

    def _encode(self, texts: list[str], most: int) -> np.ndarray:
        tokens = (TOKEN.findall(text.lower())[:most] for text in texts)
        rows = [[START, *(self._ids.get(token, UNKNOWN) for token in row), END] for row in tokens]
        return keras.utils.pad_sequences(rows, padding="post")

    def _sources(self, examples: Sequence[Example]) -> np.ndarray:
        return self._encode([each.source for each in examples], self.settings.max_source_tokens)

    def _decode_greedily(self, examples: Sequence[Example]) -> list[str]:
        source, size = self._sources(examples), self.settings.block_ngrams
        memory, *carried = self._reader.predict_on_batch(source)
        rows = [[START] if example.source else [START, END] for example in examples]
        for _ in range(self.settings.max_summary_tokens):
            last = np.array([row[-1:] for row in rows], dtype="int32")
            logits, *carried = self._stepper.predict_on_batch([source, last, memory, *carried])
            for row, scores in zip(rows, np.array(logits[:, 0]), strict=True):
                if row[-1] != END:
                    starts = range(len(row) - size + 1) if size else ()
                    ending = row[len(row) - size + 1 :]
                    repeats = [row[i + size - 1] for i in starts if row[i : i + size - 1] == ending]
                    scores[[PAD, UNKNOWN, START, *repeats]] = -np.inf
                    row.append(int(scores.argmax()))
            if all(row[-1] == END for row in rows):
                break
        texts = (" ".join(self._words[token] for token in row if token > END) for row in rows)
        return [re.sub(r" (?=[.,;:!?)\n])|(?<=[(\n]) ", "", text).strip() for text in texts]

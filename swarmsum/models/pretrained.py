"""Any Hugging Face encoder-decoder or causal model, fine-tuned or as it is."""

import itertools
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import field_validator

from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.data.store import Split
from swarmsum.data.text import summary_sentences, tidy_spacing
from swarmsum.errors import UserError, require
from swarmsum.models.base import Setup, setting
from swarmsum.models.hub import from_hub
from swarmsum.models.neural.batches import uploaded
from swarmsum.models.neural.generative import Generative
from swarmsum.models.neural.portions import Portions
from swarmsum.models.neural.settings import BeamSettings, TrainingSettings
from swarmsum.models.neural.training import BatchLoss, held_out_loss, train_network
from swarmsum.models.text_settings import TextSettings

_SOURCE = "{source}"
_IGNORED = -100


class PretrainedSettings(BeamSettings, TrainingSettings, TextSettings):
    checkpoint: str = setting(
        "google-t5/t5-small", "train", "A model's name on the Hub, or folder."
    )
    prompt: str | None = setting(
        None,
        "train",
        "Text around `{source}`. Default: T5's `summarize:`, a causal model's `TL;DR:`, or none.",
    )
    max_source_tokens: int = setting(400, "prepare", "Sources are cut to this length.", ge=2)
    max_summary_tokens: int = setting(150, "prepare", "Training summaries are cut to this.", ge=2)
    epochs: float = setting(1.0, "train", "Passes over the data; 0 only decodes.", ge=0)
    batch_size: int = setting(4, "train", "Examples in a step.", ge=1)
    learning_rate: float = setting(3e-4, "train", "The peak rate.", gt=0)
    lora_rank: int = setting(0, "train", "Of adapters on every linear layer; 0 tunes all.", ge=0)
    lora_scale: float = setting(2.0, "train", "LoRA's alpha, divided by the rank.", gt=0)

    @field_validator("prompt")
    @classmethod
    def _has_a_place(cls, prompt: str | None) -> str | None:
        if prompt is not None and prompt.count(_SOURCE) != 1:
            raise UserError(f"write {_SOURCE} once, where the text goes")
        return prompt

    def check(self, profile: Profile) -> None:
        super().check(profile)
        for module in "transformers", "peft":
            require(module, "the model 'pretrained'", "pretrained")


class Pretrained(Generative[PretrainedSettings]):
    settings_class = PretrainedSettings
    tokens_a_word = 1.2
    network: Any

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return {name: value for name, value in super().defaults(setup).items() if "length" in name}

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        if setup.given.get("epochs") == 0:
            return cls.decoding_space(setup)
        space = {"learning_rate": {"low": 2e-5, "high": 2e-3, "log": True}, "lora_rank": [0, 8]}
        larger = {"epochs": {"low": 1.0, "high": 5.0}, "batch_size": [8, 16]} if setup.gpu else {}
        return space | larger | cls.decoding_space(setup)

    def fit(self, train: Split) -> None:
        settings = self.settings
        torch.manual_seed(self.context.seed)
        self._load(settings.checkpoint)
        if not settings.epochs:
            return
        if settings.lora_rank:
            import peft

            alpha: Any = settings.lora_rank * settings.lora_scale
            adapters = peft.LoraConfig(
                r=settings.lora_rank, lora_alpha=alpha, target_modules="all-linear"
            )
            with warnings.catch_warnings(action="ignore"):  # It reports adapting to GPT-2's layout.
                self.network = peft.get_peft_model(self.network, adapters)
        lengths = np.array([len(example.source) for example in train])
        with self.computing():
            train_network(self.network, self._loss_on(train), lengths, settings, self.context)
        if settings.lora_rank:
            self.network = self.network.merge_and_unload()

    def validation_loss(self, examples: Split, progress: float) -> float:
        loss_of, rows = self._loss_on(examples), np.arange(len(examples))
        return held_out_loss(self.network, loss_of, rows, self.settings, progress)

    def _loss_on(self, examples: Split) -> BatchLoss:
        def loss_of(rows: np.ndarray, progress: float) -> tuple[torch.Tensor, int]:
            batch = self._training_batch([examples[row] for row in rows.tolist()])
            tokens = int((batch["labels"] != _IGNORED).sum())
            return self.network(**self._on_device(batch)).loss, tokens

        return loss_of

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        settings, sources = self.settings, [self._source(example) for example in examples]
        lengths = [len(self._ids(source, special=False)) for source in sources]
        order = sorted(filter(sources.__getitem__, range(len(sources))), key=lengths.__getitem__)
        size = max((32 if self.context.device == "cpu" else 128) // settings.beam_size, 1)
        summaries, portions = [""] * len(examples), Portions(size)
        self.network.eval()
        for is_long, group in itertools.groupby(order, lambda i: lengths[i] >= settings.min_length):
            rows = np.array(list(group))
            texts = portions.each(partial(self._generate, sources, is_long), rows)
            for index, text in zip(rows, texts, strict=True):
                summaries[index] = "\n".join(map(tidy_spacing, summary_sentences(text)))
        return summaries

    def _generate(self, sources: list[str], held_to_minimum: bool, rows: np.ndarray) -> list[str]:
        self.context.pulse()
        prompts = [self._prompt(sources[row], self.settings.max_length) for row in rows]
        inputs = self._on_device(self._padded(prompts, "left" if self._is_causal else "right"))
        skipped = inputs["input_ids"].shape[1] if self._is_causal else 0
        options = self._generation(skipped)
        options["min_new_tokens"] = self.settings.min_length if held_to_minimum else 1
        with self.computing():
            written = self.network.generate(**inputs, **options)[:, skipped:]
        return self._tokenizer.batch_decode(written, True)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def load(self, folder: Path) -> None:
        self._load(str(folder))

    def _load(self, name: str) -> None:
        config = from_hub("AutoConfig", name)
        self._is_causal = not config.is_encoder_decoder
        kind = "AutoModelForCausalLM" if self._is_causal else "AutoModelForSeq2SeqLM"
        self.network = from_hub(kind, name, dtype=torch.float32).to(self.context.device)
        self._tokenizer = tokenizer = from_hub("AutoTokenizer", name)
        self._end = (
            tokenizer.sep_token_id if tokenizer.eos_token is None else tokenizer.eos_token_id
        )
        self._padding = self._end if tokenizer.pad_token is None else tokenizer.pad_token_id
        self._positions = getattr(config, "max_position_embeddings", None) or 10**9
        usual = "summarize: {source}" if "t5" in config.model_type else _SOURCE
        usual = "{source}\nTL;DR:" if self._is_causal else usual
        self._before, self._after = (self.settings.prompt or usual).split(_SOURCE)

    def _source(self, example: Example) -> str:
        preparation = self.settings.preparation()
        text = " ".join(preparation.source(example))
        return text.lower() if "lowercase" in preparation.cleaning else text

    def _ids(self, text: str, special: bool) -> list[int]:
        # Text that looks like a special token stays text.
        return self._tokenizer(
            text, add_special_tokens=special, split_special_tokens=True
        ).input_ids

    def _prompt(self, source: str, summary_tokens: int) -> list[int]:
        """Only the source is cut, so that the prompt's end survives and the summary has room."""
        frame = len(self._ids(self._before + self._after, special=True)) + 2
        room = self._positions - frame - summary_tokens * self._is_causal
        if room < 1:
            raise UserError(f"the model has {self._positions} positions; shorten its summaries")
        limit = min(self.settings.max_source_tokens, room)
        spans = self._tokenizer(source, add_special_tokens=False, return_offsets_mapping=True)
        if len(spans.offset_mapping) > limit:
            source = source[: spans.offset_mapping[limit - 1][1]]
        return self._ids(self._before + source + self._after, special=True)

    def _training_batch(self, examples: list[Example]) -> dict[str, torch.Tensor]:
        preparation, most = self.settings.preparation(), self.settings.max_summary_tokens
        prompts, targets = [self._prompt(self._source(each), most) for each in examples], []
        for example in examples:
            # Most tokenizers lose line breaks, so every sentence gets a stop.
            text = " ".join(s + "." * s[-1].isalnum() for s in preparation.summary(example))
            text = text.lower() if "lowercase" in preparation.cleaning else text
            ids = self._ids(" " * self._is_causal + text, special=not self._is_causal)
            targets.append((ids if ids[-1:] == [self._end] else [*ids, self._end])[:most])
        if self._is_causal:
            pairs = list(zip(prompts, targets, strict=True))
            prompts = [prompt + target for prompt, target in pairs]
            targets = [[_IGNORED] * len(prompt) + target for prompt, target in pairs]
        labels = self._padded(targets, "right", _IGNORED)["input_ids"]
        return self._padded(prompts, "right") | {"labels": labels}

    def _padded(
        self, rows: list[list[int]], side: str, fill: int | None = None
    ) -> dict[str, torch.Tensor]:
        def pad(tensors: list[torch.Tensor], value: int) -> torch.Tensor:
            return torch.nn.utils.rnn.pad_sequence(tensors, True, value, side)

        ids = [torch.tensor(row) for row in rows]
        mask = pad([torch.ones_like(row) for row in ids], 0)
        return {
            "input_ids": pad(ids, self._padding if fill is None else fill),
            "attention_mask": mask,
        }

    def _on_device(self, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        return {name: uploaded(each, self.context.device) for name, each in batch.items()}

    def _generation(self, prompt_tokens: int) -> dict[str, Any]:
        from transformers import NoRepeatNGramLogitsProcessor

        settings = self.settings

        def blocked(ids: Any, scores: Any) -> torch.Tensor:
            # Counting a causal model's prompt would forbid all copying.
            block = NoRepeatNGramLogitsProcessor(settings.block_ngrams)
            return block(ids[:, prompt_tokens:], scores)

        return {
            "do_sample": False,
            "num_beams": settings.beam_size,
            "length_penalty": settings.length_penalty if settings.beam_size > 1 else 1.0,
            "max_new_tokens": min(settings.max_length, self._positions - 1),
            "no_repeat_ngram_size": 0,
            "logits_processor": [blocked] if settings.block_ngrams else [],
            "pad_token_id": self._padding,
            "eos_token_id": self._end,
        }

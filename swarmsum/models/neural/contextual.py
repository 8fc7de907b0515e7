"""Contextual embeddings of a source's words, from a BERT-like encoder."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from swarmsum.data.content_cache import cached
from swarmsum.models.hub import from_hub
from swarmsum.models.neural.batches import Source

_WINDOWS_AT_ONCE = 16


class Contextual(nn.Module):
    def __init__(self, name: str, width: int, tuned: bool, saved: bool = False) -> None:
        """If `saved`, the name is a folder that `save` wrote, and the weights are loaded later."""
        super().__init__()
        import transformers

        self.tokenizer = from_hub("AutoTokenizer", name, add_prefix_space=True)
        if saved:
            self.encoder = transformers.AutoModel.from_config(from_hub("AutoConfig", name))
        else:
            self.encoder = from_hub("AutoModel", name, dtype=torch.float32)
        self.encoder.requires_grad_(tuned)
        config = self.encoder.config
        self.project = nn.Sequential(
            nn.LayerNorm(config.hidden_size), nn.Linear(config.hidden_size, width)
        )
        # RoBERTa's first two positions are reserved.
        self._window = min(self.tokenizer.model_max_length, config.max_position_embeddings - 2)
        self._tuned, self._fingerprint = tuned, ""

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.encoder.config.save_pretrained(folder)

    def forward(self, source: Source) -> Tensor:
        assert source.words is not None
        vectors = self.encode(source.words) if self._tuned else self._frozen(source.words)
        return self.project(pad_sequence(vectors, batch_first=True).to(source.ids.device).float())

    def encode(self, texts: Sequence[Sequence[str]]) -> list[Tensor]:
        """Each word's mean over its pieces, in overlapping windows. An empty word gets zeros."""
        device = self.encoder.device
        windows = self.tokenizer(
            [list(words) for words in texts],
            is_split_into_words=True,
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            padding=True,
            return_tensors="pt",
        )
        ids, mask = (
            windows[key].to(device).split(_WINDOWS_AT_ONCE)
            for key in ("input_ids", "attention_mask")
        )
        states = [self.encoder(i, attention_mask=m)[0] for i, m in zip(ids, mask, strict=True)]
        starts = np.cumsum([0, *map(len, texts)]).tolist()
        rows = [
            starts[-1] if word is None else starts[text] + word
            for window, text in enumerate(windows["overflow_to_sample_mapping"].tolist())
            for word in windows.word_ids(window)
        ]
        pieces, index = torch.cat(states).flatten(0, 1).float(), torch.tensor(rows, device=device)
        sums = pieces.new_zeros(starts[-1] + 1, pieces.shape[1]).index_add(0, index, pieces)
        means = sums / index.bincount(minlength=len(sums)).clamp(min=1)[:, None]
        return list(means[:-1].split([len(words) for words in texts]))

    def _frozen(self, texts: Sequence[Sequence[str]]) -> list[Tensor]:
        def compute(new: list[str]) -> Iterator[bytes]:
            self.encoder.eval()
            # One at a time and in fp32, so that a cached result doesn't depend on who asked first.
            with torch.no_grad(), torch.autocast(self.encoder.device.type, enabled=False):
                for text in new:
                    yield self.encode([json.loads(text)])[0].half().cpu().numpy().tobytes()

        if not self._fingerprint:
            content = hashlib.sha256(json.dumps(sorted(self.tokenizer.get_vocab())).encode())
            for name, weights in self.encoder.named_parameters():
                if "pooler" not in name:  # It is unused, and random if the checkpoint lacks it.
                    content.update(weights.cpu().numpy().tobytes())
            self._fingerprint = content.hexdigest()
        found = cached(
            "encodings", self._fingerprint, [json.dumps(words) for words in texts], compute
        )
        width = self.encoder.config.hidden_size
        return [
            torch.frombuffer(bytearray(each), dtype=torch.half).view(-1, width) for each in found
        ]

"""Words and their ids."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

PAD, UNKNOWN, BREAK, END = range(4)
# None of these can come out of the tokenizer. BREAK stands before and after every sentence.
SPECIALS = ("<pad>", "<unk>", "<break>", "<end>")


class Vocabulary:
    """Ids ignore case. `forms` holds each word as it is usually written within a sentence."""

    def __init__(self, forms: Sequence[str]) -> None:
        self.forms = list(forms)
        self._ids = {form.lower(): index for index, form in enumerate(forms)}

    def __len__(self) -> int:
        return len(self.forms)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Unknown words are numbered on from the vocabulary's end, so that they can be copied."""
        unknown: dict[str, int] = {}
        return [
            self._ids[word]
            if word in self._ids
            else unknown.setdefault(word, len(self) + len(unknown))
            for word in map(str.lower, tokens)
        ]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.forms, ensure_ascii=False, indent=0), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        return cls(json.loads(path.read_bytes()))

"""Text as the words that ROUGE counts."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Literal

from swarmsum.errors import UserError, unknown
from swarmsum.metrics.porter import stem

Tokenizer = Literal["ascii", "unicode"]

_ASCII_WORD = re.compile("[a-z0-9]+")
_MAX_STEMS = 500_000


class _Stems(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) > _MAX_STEMS:
            self.clear()
        self[word] = found = stem(word) if len(word) > 3 and word.isascii() else word
        return found


_STEMS = _Stems()


@cache
def _unicode_words() -> Callable[[str], list[str]]:
    import regex

    from swarmsum.data.text import UNSPACED

    word = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
    return lambda line: word.findall(unicodedata.normalize("NFKC", line))


def sentences_of(text: str, stemming: bool, tokenizer: Tokenizer) -> list[list[str]]:
    """The words of each line that has any."""
    if tokenizer not in ("ascii", "unicode"):
        raise UserError(unknown("tokenizer", tokenizer, ["ascii", "unicode"]))
    find = _ASCII_WORD.findall if tokenizer == "ascii" else _unicode_words()
    lines = filter(None, map(find, text.lower().split("\n")))
    return [list(map(_STEMS.__getitem__, line)) for line in lines] if stemming else list(lines)


def words_of(text: str, stemming: bool = True) -> list[str]:
    """In any script."""
    tokenizer: Tokenizer = "ascii" if text.isascii() else "unicode"
    return [word for line in sentences_of(text, stemming, tokenizer) for word in line]


def is_mostly_lost(text: str) -> bool:
    """Whether the ASCII tokenizer would drop over half of the text's letters."""
    if text.isascii():
        return False
    letters = "".join(filter(str.isalpha, text))
    return 2 * len(letters.encode("ascii", "ignore")) < len(letters)

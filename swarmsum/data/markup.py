"""A cell's value as plain text, the same whichever layout it came from."""

import re
import unicodedata
from typing import Any

from swarmsum.data.records import MAX_CHARACTERS
from swarmsum.data.text import tidy_spacing

_TAGGED = re.compile(r"\s*<[st]>", re.IGNORECASE)
_SENTENCE_TAG = re.compile(r"</?[st]>", re.IGNORECASE)
_SEPARATOR = re.compile(r"<[qn]>")
_BLANK_LINES = re.compile(r"\n{3,}")
_STOPPED = re.compile(r"""[.!?。！？]["'”’)\] ]*$""")
_BRACKETS = dict(zip(["lrb", "rrb", "lsb", "rsb", "lcb", "rcb"], "()[]{}", strict=True))
_BRACKET = re.compile(r"-([lr][rsc]b)-", re.IGNORECASE)
# REALSumm's tagged files run one sentence's stop into the next one's first word.
_RUN_ON = re.compile(r"(?<= \.)(?=[^\W\d_])")


class Damaged(Exception):
    """One example can't be read. The others still can."""


class TooLong(Exception):
    pass


def plain(value: Any) -> str:
    """Text with ordinary spaces and line ends."""
    if value is None:
        return ""
    if not isinstance(value, str):
        raise Damaged(f"must be text, not {type(value).__name__}")
    if len(value) > MAX_CHARACTERS:
        raise TooLong(f"is over {MAX_CHARACTERS:,} characters; shorten it")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise Damaged("holds half of a \\u surrogate pair") from None
        value = unicodedata.normalize("NFC", value.lstrip("\ufeff"))
    text = "\n".join(" ".join(line.split()) for line in value.splitlines()).strip()
    return _BLANK_LINES.sub("\n\n", text) if "\n\n\n" in text else text


def marked_sentences(value: Any) -> list[str] | None:
    """If the value marks them: as a list of texts or of token lists, or by tags."""
    if isinstance(value, list):
        joined = (" ".join(map(plain, each)) if isinstance(each, list) else each for each in value)
        sentences = [part for each in joined for part in marked_sentences(each) or [plain(each)]]
        if sum(map(len, sentences)) > MAX_CHARACTERS:
            raise TooLong(f"is over {MAX_CHARACTERS:,} characters; shorten it")
    elif isinstance(value, str) and _TAGGED.match(value):
        pieces = _SENTENCE_TAG.split(plain(value))
        sentences = [part.strip() for piece in pieces for part in _RUN_ON.split(piece)]
    else:
        return None
    return [sentence for sentence in sentences if sentence]


def source_text(value: Any) -> str:
    sentences = marked_sentences(value)
    if sentences is None:
        return plain(value)
    # Without a stop, only a blank line keeps two sentences apart.
    return "".join(s + (" " if _STOPPED.search(s[-8:]) else "\n\n") for s in sentences).strip()


def summary_text(value: Any) -> str:
    """With a line for each sentence that is marked, also by BertSum's <q> or Pegasus's <n>."""
    sentences = marked_sentences(value)
    if sentences is None:
        sentences = _SEPARATOR.sub("\n", plain(value)).split("\n")
    return "\n".join(filter(None, map(str.strip, sentences)))


def without_treebank_marks(text: str) -> str:
    """Undoes Stanford's tokenizer, if the text shows its -LRB- or `` marks."""
    if "``" not in text and not _BRACKET.search(text):
        return text
    text = _BRACKET.sub(lambda found: _BRACKETS[found[1].lower()], text)
    text = re.sub(r"`` ?| ?''", '"', text)
    return tidy_spacing(re.sub(r"(?<!\S)` ", "'", text))

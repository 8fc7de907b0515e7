"""Cleaning steps. They change what a model sees, never what it is scored against."""

import html
import re
from collections.abc import Callable, Collection
from typing import Literal

import regex

Step = Literal["html", "lead-in", "contractions", "brackets", "digits", "symbols", "lowercase"]

_TAG = re.compile(r"</?([A-Za-z][\w:-]*)(?:\s+[\w:-]+=[^<>]*)?\s*/?>")
_BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4"}
_LEAD_IN = re.compile(r"^[^.!?\n]{0,60}?(?:\(|-lrb-) ?cnn ?(?:\)|-rrb-)[\s—–-]*", re.IGNORECASE)
_BRACKETED = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\]|-lrb- .{0,500}? -rrb-)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w-])\d+(?:[.,:]\d+)*(?![\w-])")
_SYMBOL = regex.compile(r"[\p{S}#%&*@\\_§¶•†‡]")
_NOT = re.compile(r"\b(\w+?) ?n['’]t\b", re.IGNORECASE)
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
# After a noun, 's is usually possessive, so it is expanded only after these words.
_SHORT_VERB = re.compile(
    r"\b(i|you|we|they|he|she|it|that|there|who|what|here) ?['’](s|re|ve|ll|d|m)\b", re.IGNORECASE
)
_VERBS = {"s": "is", "re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am"}


def _without_html(text: str) -> str:
    return html.unescape(_TAG.sub(lambda tag: "\n\n" * (tag[1].lower() in _BLOCKS), text))


def _expanded(text: str) -> str:
    def negation(found: re.Match[str]) -> str:
        verb = _BEFORE_NOT.get(found[1].lower(), found[1])
        return f"{found[1][0] if verb[0] == found[1][0].lower() else verb[0]}{verb[1:]} not"

    text = _SHORT_VERB.sub(lambda found: f"{found[1]} {_VERBS[found[2].lower()]}", text)
    return _NOT.sub(negation, text)


# In the order in which they apply.
STEPS: dict[Step, Callable[[str], str]] = {
    "html": _without_html,
    "lead-in": lambda text: _LEAD_IN.sub("", text),
    "contractions": _expanded,
    "brackets": lambda text: _BRACKETED.sub("", text),
    "digits": lambda text: _NUMBER.sub("", text),
    "symbols": lambda text: _SYMBOL.sub(" ", text),
    "lowercase": str.lower,
}


def clean(text: str, steps: Collection[str]) -> str:
    for name, step in STEPS.items():
        if name in steps:
            text = step(text)
    return text

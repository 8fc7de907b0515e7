"""A source as token ids, and generated ids as text that reads like that source."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from swarmsum.data.preparation import Sentence, is_tag
from swarmsum.data.text import tidy_spacing
from swarmsum.data.vocabulary import BREAK, SPECIALS, Vocabulary


class Document:
    def __init__(self, sentences: list[Sentence], vocabulary: Vocabulary, max_tokens: int) -> None:
        self._vocabulary = vocabulary
        self._forms = [SPECIALS[BREAK]]
        self._attached = [False]
        self.sentences: list[str] = []
        """Those that start within `max_tokens`."""
        for text, tokens in sentences:
            if len(self._forms) >= max_tokens:
                break
            self.sentences.append(text)
            self._forms += [*tokens, SPECIALS[BREAK]]
            self._attached += [*_attachments(text, tokens), False]
        self.words = self._forms[:max_tokens]
        self._ids = vocabulary.encode(self.words)
        self.ids = np.array(self._ids)
        self.is_empty = len(self._ids) == 1
        self._is_cased = any(text != text.lower() for text, _ in sentences)

    def render(self, tokens: list[int]) -> str:
        """One sentence a line, with the source's casing and spacing wherever it was copied."""
        lines, line, previous = [], "", -1
        for token, place in zip(tokens, self._align(tokens), strict=True):
            if token == BREAK:
                lines.append(line)
                line = ""
            elif token >= len(SPECIALS):
                attached = place is not None and place == previous + 1 and self._attached[place]
                form = self._form(token, place, opening=not line)
                if not is_tag(form):
                    line += form if attached or not line else f" {form}"
            previous = -1 if place is None else place
        return "\n".join(tidy_spacing(each) for each in [*lines, line] if each)

    def plain(self, tokens: list[int]) -> str:
        """Just the words, in any case. This is far quicker than `render`."""
        copied, known = dict(zip(self._ids, self.words, strict=True)), self._vocabulary.forms
        forms = (copied.get(token) or known[token] for token in tokens if token >= len(SPECIALS))
        return " ".join(form for form in forms if not is_tag(form))

    def _form(self, token: int, place: int | None, opening: bool) -> str:
        usual = self._vocabulary.forms[token] if token < len(self._vocabulary) else None
        form = self._forms[place] if place is not None else usual
        assert form is not None, "an unknown word can only have come from the source"
        if not self._is_cased:
            return form if place is not None else form.lower()
        if opening:
            return form[0].upper() + form[1:] if form.islower() else form
        # A capital that only marked the start of the source's sentence doesn't travel with it.
        if place is not None and self._ids[place - 1] == BREAK and form[1:] == form[1:].lower():
            within = (
                self._forms[other]
                for other in range(1, len(self._ids))
                if self._ids[other] == token and self._ids[other - 1] != BREAK
            )
            return next(within, usual or form)
        return form

    def _align(self, tokens: list[int]) -> list[int | None]:
        """Each token's place in the source, taking the longest copied run from each point on."""
        places = defaultdict(list)
        for place, token in enumerate(self._ids):
            places[token].append(place)

        def run(start: int, place: int) -> int:
            length, most = 0, min(len(tokens) - start, len(self._ids) - place)
            while length < most and tokens[start + length] == self._ids[place + length] != BREAK:
                length += 1
            return length

        aligned: list[int | None] = []
        while (start := len(aligned)) < len(tokens):
            length, back = max(((run(start, p), -p) for p in places[tokens[start]]), default=(0, 0))
            aligned += range(-back, length - back) if length else [None]
        return aligned


def _attachments(text: str, tokens: list[str]) -> Iterator[bool]:
    """Whether each token follows the one before it without a space."""
    end = 0
    for token in tokens:
        spaced = text[end : end + 1] == " "
        yield not spaced
        if not is_tag(token):
            end += spaced + len(token)

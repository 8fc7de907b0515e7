"""A source as token ids, and generated ids as text that reads like that source."""

from collections import defaultdict

import numpy as np

from swarmsum.data.text import split_sentences, tidy_spacing, token_matches
from swarmsum.data.vocabulary import BREAK, SPECIALS, Vocabulary


class Document:
    def __init__(self, text: str, vocabulary: Vocabulary, max_tokens: int) -> None:
        self._vocabulary = vocabulary
        self._forms = [SPECIALS[BREAK]]
        self._attached = [False]
        for sentence in split_sentences(text):
            if len(self._forms) >= max_tokens:
                break
            matches = token_matches(sentence)
            self._forms += [*(match[0] for match in matches), SPECIALS[BREAK]]
            self._attached += [sentence[m.start() - 1 : m.start()] != " " for m in matches]
            self._attached.append(False)
        self._ids = vocabulary.encode(self._forms[:max_tokens])
        self.ids = np.array(self._ids)
        self.is_empty = len(self._ids) == 1
        self._is_cased = text != text.lower()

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
                line += form if attached or not line else f" {form}"
            previous = -1 if place is None else place
        return "\n".join(tidy_spacing(each) for each in [*lines, line] if each)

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

"""From an example to the sentences and tokens that a model sees."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from swarmsum.data.cleaning import clean
from swarmsum.data.entities import Entity, find_entities
from swarmsum.data.example import Example
from swarmsum.data.text import split_sentences, summary_sentences, token_matches, tokenize
from swarmsum.errors import UserError

_TEXTS_AT_ONCE = 256


class Sentence(NamedTuple):
    text: str
    tokens: list[str]
    """Each is a piece of the text, or an entity's tag."""


@dataclass(frozen=True)
class Preparation:
    sections: Sequence[str] = ()
    max_section_words: int | None = None
    cleaning: Sequence[str] = ()
    entities: str = "none"
    entity_model: str = ""

    def raw_source(self, example: Example) -> str:
        """The chosen sections. A lone text that is none of them stands for all of them."""
        texts = {**example.columns, **example.sections}
        is_plain = len(example.sections) == 1 and not texts.keys() & self.sections
        names = example.sections if is_plain else self.sections or example.sections
        for name in names:
            if not isinstance(texts.get(name, ...), str | None):
                raise UserError(f"example {example.id} has no text column {name!r}")
        return "\n\n".join(self._cut(texts[name]) for name in names if texts[name])

    def source(self, example: Example) -> list[str]:
        return self._sentences(split_sentences(self._cleaned(self.raw_source(example))))

    def summary(self, example: Example) -> list[str]:
        return self._sentences(summary_sentences(self._cleaned(example.references[0])))

    def tokenized(self, texts: Iterable[list[str]]) -> Iterator[list[Sentence]]:
        """Of each list of sentences. Entities are found in many at once."""
        remaining = iter(texts)
        while batch := list(itertools.islice(remaining, _TEXTS_AT_ONCE)):
            flat = [sentence for sentences in batch for sentence in sentences]
            if self.entities == "none":
                tokens: Iterable[list[str]] = map(tokenize, flat)
            else:
                tokens = map(self._with_entities, flat, find_entities(flat, self.entity_model))
            done = map(self._cased, flat, tokens)
            yield from (list(itertools.islice(done, len(sentences))) for sentences in batch)

    def _cut(self, text: str) -> str:
        words = itertools.islice(re.finditer(r"\S+", text), self.max_section_words, None)
        excess = next(words, None) if self.max_section_words else None
        return text[: excess.start()] if excess else text

    def _cleaned(self, text: str) -> str:
        # Capitals mark sentences and entities, so they are kept until those have been found.
        return clean(text, {*self.cleaning} - {"lowercase"})

    def _sentences(self, sentences: list[str]) -> list[str]:
        return [each for each in sentences if not self.cleaning or any(map(str.isalnum, each))]

    def _cased(self, text: str, tokens: list[str]) -> Sentence:
        if "lowercase" in self.cleaning:
            return Sentence(text.lower(), [token.lower() for token in tokens])
        return Sentence(text, tokens)

    def _with_entities(self, sentence: str, entities: list[Entity]) -> list[str]:
        def entity_of(match: re.Match[str]) -> Entity | None:
            return next(
                (e for e in entities if e.start < match.end() and match.start() < e.end), None
            )

        tokens = []
        for entity, group in itertools.groupby(token_matches(sentence), entity_of):
            matches = list(group)
            if entity and self.entities == "merge":
                tokens.append(sentence[matches[0].start() : matches[-1].end()])
            else:
                tokens += [f"<entity:{entity.kind.lower()}>"] if entity else []
                tokens += [match[0] for match in matches]
        return tokens


def is_tag(token: str) -> bool:
    return token.startswith("<entity:")

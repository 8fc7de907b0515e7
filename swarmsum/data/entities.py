"""Named entities, from spaCy."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from swarmsum.data.content_cache import cached
from swarmsum.errors import UserError, missing_extra
from swarmsum.files import digest

_UNNEEDED = ["tagger", "parser", "attribute_ruler", "lemmatizer", "senter", "morphologizer"]


class Entity(NamedTuple):
    start: int
    end: int
    kind: str


@cache
def recognizer(name: str) -> tuple[Any, str]:
    """A pipeline by its name or folder, and a digest of its content."""
    try:
        import spacy
    except ImportError:
        raise missing_extra("finding entities", "entities") from None
    try:
        pipeline: Any = spacy.load(name, exclude=_UNNEEDED)
    except OSError:
        raise UserError(
            f"spaCy has no pipeline {name!r}; run python -m spacy download en_core_web_sm, or set "
            "entity_model to a pipeline's folder"
        ) from None
    # The shared encoder serves only the excluded parts, unless the recognizer listens to it.
    if "tok2vec" in pipeline.pipe_names and not pipeline.get_pipe("tok2vec").listening_components:
        pipeline.remove_pipe("tok2vec")
    return pipeline, digest(
        [part.to_bytes(exclude=["vocab"]).hex() for _, part in pipeline.pipeline]
    )


def find_entities(sentences: Sequence[str], name: str) -> list[list[Entity]]:
    pipeline, fingerprint = recognizer(name)

    def compute(new: list[str]) -> Iterator[bytes]:
        for document in pipeline.pipe(new, batch_size=64):
            yield json.dumps([[e.start_char, e.end_char, e.label_] for e in document.ents]).encode()

    found = cached("entities", fingerprint, sentences, compute)
    return [[Entity(*entity) for entity in json.loads(each)] for each in found]

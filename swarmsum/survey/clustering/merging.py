"""Joining clusters whose labels mean the same."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from swarmsum.errors import UserError, require
from swarmsum.survey.clustering.cluster import Cluster
from swarmsum.survey.terms import TOKEN, term_of
from swarmsum.survey.vectors import Vectors

_SENSES = 2
"""A word's rarer senses would make it a neighbour of almost anything."""


def merged(
    clusters: Sequence[Cluster],
    asked: set[str],
    method: str,
    threshold: float,
    vectors: Callable[[], Vectors],
) -> list[Cluster]:
    """The largest first. Each joins the nearest larger one, so no chain of likenesses forms."""
    clusters = sorted(clusters, key=lambda each: (-len(each.rows), each.label.text))
    # All labels would be alike in the query's words.
    words = [[w for w in TOKEN.findall(c.label.text) if term_of(w) not in asked] for c in clusters]
    terms = [frozenset(map(term_of, own)) for own in words]
    measures = []
    if clusters and method in ("word2vec", "both"):
        directions = np.array([vectors().of(sorted(own)) for own in terms])
        measures.append(directions @ directions.T)
    if clusters and method in ("wordnet", "both"):
        measures.append(_by_wordnet(words))
    likeness = np.mean(measures, axis=0) if measures else np.full((len(clusters),) * 2, -1.0)
    leaders: dict[int, list[Cluster]] = {}
    for place, cluster in enumerate(clusters):
        near = {
            other: 2 if terms[other] == terms[place] else likeness[place, other]
            for other in leaders
        }
        leader = max(near, key=near.__getitem__, default=place)
        leader = leader if near.get(leader, -1) >= threshold else place
        leaders.setdefault(leader, []).append(cluster)
    return [_joined(*own) for own in leaders.values()]


def _joined(leader: Cluster, *others: Cluster) -> Cluster:
    rows = leader.rows.union(*(each.rows for each in others))
    rivals = (each for each in others if set(each.label.terms).isdisjoint(leader.label.terms))
    large = (each.label for each in rivals if len(each.rows - leader.rows) >= len(rows) / 4)
    return Cluster(leader.label, rows, next(large, None))


def wordnet() -> Any:
    require("nltk", "merging by WordNet", "wordnet")
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise UserError("merging needs WordNet; run python -m nltk.downloader wordnet") from None
    return wordnet


def _by_wordnet(labels: list[list[str]]) -> np.ndarray:
    """The mean over all pairs of words, scaled so that a label's likeness to itself is 1."""
    means = np.array(
        [
            [fmean(_nearness(a.lower(), b.lower()) for a in one for b in other) for other in labels]
            for one in labels
        ]
    )
    return means / np.sqrt(np.outer(means.diagonal(), means.diagonal()))


@lru_cache(maxsize=2**18)
def _nearness(one: str, other: str) -> float:
    """One over the number of nouns on the shortest path between them."""
    if term_of(one) == term_of(other):
        return 1.0
    above, others = _ancestors(one), _ancestors(other)
    return max((1 / (1 + above[each] + others[each]) for each in above.keys() & others), default=0)


@lru_cache(maxsize=2**14)
def _ancestors(word: str) -> dict[int, int]:
    found: dict[int, int] = {}
    for sense in wordnet().synsets(word, "n")[:_SENSES]:
        for ancestor, distance in sense.hypernym_distances():
            found[ancestor.offset()] = min(distance, found.get(ancestor.offset(), distance))
    return found

"""Suffix-tree clustering (Zamir and Etzioni, 1998).

To a depth of four words, the tree's inner nodes are the recurring phrases, so no tree is built.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from swarmsum.survey.clustering.cluster import Cluster, fitness
from swarmsum.survey.found import Found

_MOST_BASES, _MOST_CLUSTERS, _OVERLAP = 300, 15, 0.6
_WIDEST = 0.5
"""A phrase in a greater share of the sentences describes the query, and no sub-topic."""


def suffix_tree(found: Found) -> list[Cluster]:
    narrow = [each for each in found.phrases if len(each.rows) <= max(_WIDEST * len(found), 2)]
    scores = {each: len(each.rows) * fitness(each, found.asked) ** 2 for each in narrow}
    bases = sorted(narrow, key=lambda each: (-scores[each], each.text))[:_MOST_BASES]
    members = np.zeros((len(bases), len(found)), np.float32)
    for row, base in enumerate(bases):
        members[row, list(base.rows)] = 1
    shares = members @ members.T / members.sum(axis=1, keepdims=True)
    _, parts = connected_components(np.minimum(shares, shares.T) > _OVERLAP, directed=False)
    joined = [[bases[row] for row in np.flatnonzero(parts == part)] for part in np.unique(parts)]
    joined.sort(key=lambda own: -sum(map(scores.__getitem__, own)))
    return [
        Cluster(own[0], frozenset().union(*(base.rows for base in own)))
        for own in joined[:_MOST_CLUSTERS]
    ]

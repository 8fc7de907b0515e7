"""Lingo (Osiński and Weiss, 2005): labels first, from the phrases nearest to NMF's base vectors."""

import math

import numpy as np
from sklearn.preprocessing import normalize

from swarmsum.survey.clustering.cluster import Cluster, factorized, fitness
from swarmsum.survey.found import Found

_DESIRED = 30


def lingo(found: Found) -> list[Cluster]:
    vectors, columns = found.topical
    _, bases = factorized(vectors, math.ceil(_DESIRED / 10 * math.sqrt(len(found))))
    places = {column: place for place, column in enumerate(columns.tolist())}
    phrases = np.zeros((len(found.phrases), len(columns)), np.float32)
    for row, phrase in enumerate(found.phrases):
        own = [found.columns[term] for term in phrase.terms if term not in found.asked]
        phrases[row, [places[column] for column in own]] = found.rarity[own]
    fit = np.array([fitness(phrase, found.asked) for phrase in found.phrases])
    nearest = (normalize(bases) @ normalize(phrases).T * fit).argmax(axis=1)
    has_term = (vectors > 0).toarray()
    clusters = []
    for row in dict.fromkeys(nearest.tolist()):
        # A sentence with all the label's words belongs; but one word alone may mean anything.
        label, words = found.phrases[row], phrases[row] > 0
        members = np.flatnonzero(has_term[:, words].all(axis=1)).tolist() if words.sum() > 1 else []
        clusters.append(Cluster(label, label.rows.union(members)))
    return clusters

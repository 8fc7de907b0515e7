"""Bisecting k-means over NMF's coefficients."""

import warnings

import numpy as np
from sklearn.cluster import BisectingKMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from swarmsum.survey.clustering.cluster import Cluster, factorized, fitness
from swarmsum.survey.found import Found

_RANK, _CLUSTERS, _ITERATIONS = 30, 25, 15


def k_means(found: Found) -> list[Cluster]:
    """The paper labels a cluster by three loose words; here it gets its best-fitting phrase."""
    points = normalize(factorized(found.topical[0], _RANK)[0])
    count = min(_CLUSTERS, max(len(np.unique(points.round(4), axis=0)) // 2, 1))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        parts = BisectingKMeans(count, max_iter=_ITERATIONS, random_state=0).fit_predict(points)
    clusters = []
    for part in np.unique(parts):
        rows = frozenset(np.flatnonzero(parts == part).tolist())
        scores = [
            len(rows & each.rows) / (len(rows) + len(each.rows)) * fitness(each, found.asked)
            for each in found.phrases
        ]
        if max(scores):
            clusters.append(Cluster(found.phrases[int(np.argmax(scores))], rows))
    return clusters

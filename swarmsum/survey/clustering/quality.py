"""How compact and how far apart clusters are, in TF-IDF space."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics import davies_bouldin_score

from swarmsum.survey.clustering.cluster import Cluster
from swarmsum.survey.found import Found


def quality(found: Found, clusters: Sequence[Cluster]) -> dict[str, float | None]:
    """A sentence in several clusters counts in each. With fewer than two, there is no figure."""
    rows = [row for cluster in clusters for row in sorted(cluster.rows)]
    if not 1 < len(clusters) < len(rows):
        return {"davies_bouldin": None, "separation_to_compactness": None}
    parts = np.repeat(np.arange(len(clusters)), [len(cluster.rows) for cluster in clusters])
    points = found.vectors[rows].toarray()
    centres = np.array([points[parts == part].mean(axis=0) for part in range(len(clusters))])
    spread = np.linalg.norm(points - centres[parts], axis=1).mean()
    return {
        "davies_bouldin": float(davies_bouldin_score(points, parts)),
        "separation_to_compactness": float(pdist(centres).mean() / spread)
        if spread > 1e-6
        else None,
    }

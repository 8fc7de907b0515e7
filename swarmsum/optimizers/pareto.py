"""Several objectives as one cost, weighted afresh for each suggestion."""

import numpy as np
import scipy  # Loads stats, which takes a second, only when it is used.


def front(costs: np.ndarray) -> np.ndarray:
    """Which rows no other row beats on one objective without losing on another."""
    on_front = np.zeros(len(costs), dtype=bool)
    # In lexicographic order, no row is dominated by a later one.
    remaining = np.lexsort(costs.T[::-1])
    while len(remaining):
        leader, others = costs[remaining[0]], costs[remaining]
        on_front[remaining[(others == leader).all(axis=1)]] = True
        remaining = remaining[(others < leader).any(axis=1)]
    return on_front


def scalarize(costs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Knowles's augmented Chebyshev cost (ParEGO, 2006), on ranks so that units don't matter.

    The lowest is always on the front, and every part of the front is lowest for some weights.
    """
    if costs.shape[1] == 1:
        return costs[:, 0]
    ranks = scipy.stats.rankdata(costs, axis=0)
    weighted = ranks / len(costs) * rng.dirichlet(np.ones(costs.shape[1]))
    return weighted.max(axis=1) + 0.05 * weighted.sum(axis=1)


def best_first(costs: np.ndarray, scalar: np.ndarray) -> np.ndarray:
    """Row numbers: the Pareto archive first, each part in the order of the scalar cost."""
    return np.lexsort((scalar, ~front(costs)))

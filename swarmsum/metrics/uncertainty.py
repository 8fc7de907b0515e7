"""How far a corpus's score could be off, and whether two systems really differ."""

from collections.abc import Iterator, Mapping

import numpy as np

from swarmsum.metrics.measure import Measure

RESAMPLES = 2000
_CELLS_AT_ONCE = 2_000_000

Measures = Mapping[str, Measure]


def intervals(measures: Measures) -> dict[str, list[float]]:
    """95% percentile bootstrap intervals, over examples."""
    return {name: _middle(scores) for name, scores in _resampled(measures).items()}


def paired_test(ours: Measures, theirs: Measures) -> dict[str, dict[str, float]]:
    """Our lead, with its paired bootstrap interval and a two-sided randomization test's p."""
    own, other = _resampled(ours), _resampled(theirs)
    found = {}
    for name, measure in ours.items():
        rival, lead = theirs[name], measure.total() - theirs[name].total()
        sums, gaps = (measure.counts.sum(0), rival.counts.sum(0)), rival.counts - measure.counts
        rng, as_large = np.random.default_rng(0), 0
        for rounds in _batches(len(gaps)):
            swapped = (rng.random((rounds, len(gaps))) < 0.5) @ gaps
            leads = measure.formula(sums[0] + swapped) - measure.formula(sums[1] - swapped)
            as_large += int(np.sum(np.abs(leads) >= abs(lead) - 1e-9))
        low, high = _middle(own[name] - other[name])
        p = (as_large + 1) / (RESAMPLES + 1)
        found[name] = {"difference": lead, "low": low, "high": high, "p": p}
    return found


def _resampled(measures: Measures) -> dict[str, np.ndarray]:
    """The same size always gets the same resamples, which pairs two systems' scores."""
    counts = [measure.counts for measure in measures.values()]
    size, rng, joined, sums = len(counts[0]), np.random.default_rng(0), np.hstack(counts), []
    for rounds in _batches(size):
        picks = rng.integers(size, size=(rounds, size)) + size * np.arange(rounds)[:, None]
        sums.append(np.bincount(picks.ravel(), minlength=picks.size).reshape(rounds, -1) @ joined)
    parts = np.hsplit(np.vstack(sums), np.cumsum([each.shape[1] for each in counts])[:-1])
    return {n: m.formula(part) for (n, m), part in zip(measures.items(), parts, strict=True)}


def _batches(size: int) -> Iterator[int]:
    most = max(_CELLS_AT_ONCE // size, 1)
    return (min(most, RESAMPLES - done) for done in range(0, RESAMPLES, most))


def _middle(scores: np.ndarray) -> list[float]:
    return np.percentile(scores, [2.5, 97.5]).tolist()

"""Scores for summaries."""

from swarmsum.metrics.overlap import Score, rouge

__all__ = ["Score", "rouge"]

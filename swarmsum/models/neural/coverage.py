"""Attention with coverage (See et al., 2017), the one part of training that goes step by step."""

from typing import Any

import torch
from torch import Tensor


class _CoveredAttention(torch.autograd.Function):
    """Differentiated by hand: autograd's bookkeeping would cost more than these small steps do."""

    @staticmethod
    def forward(context: Any, scores: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        scores = scores.transpose(0, 1)
        attention = scores.new_empty(scores.shape)
        coverage = scores.new_zeros((len(scores) + 1, *scores.shape[1:]))
        covered = coverage.unbind()
        for step, (score, attended) in enumerate(zip(scores, attention, strict=True)):
            torch.softmax(torch.addcmul(score, weight, covered[step]), -1, out=attended)
            torch.add(covered[step], attended, out=covered[step + 1])
        context.save_for_backward(attention, coverage[:-1], weight)
        return attention.transpose(0, 1), coverage[:-1].transpose(0, 1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        attention, coverage, weight = context.saved_tensors
        by_attention, by_coverage = (gradient.transpose(0, 1) for gradient in gradients)
        by_scores = torch.empty_like(attention)
        later = torch.zeros_like(attention[0])  # The gradient of all later steps' coverage.
        steps = zip(attention, by_attention, by_coverage, by_scores, strict=True)
        for attended, direct, own_coverage, by_score in reversed(list(steps)):
            weighted = (direct + later).mul_(attended)
            torch.addcmul(weighted, attended, weighted.sum(-1, True), value=-1, out=by_score)
            later.add_(own_coverage).addcmul_(weight, by_score)
        return by_scores.transpose(0, 1), (by_scores * coverage).sum()


def covered_attention(scores: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Attention and coverage, each (B, T, S) as the scores are.

    Step t attends by softmax(scores[t] + weight * coverage[t]), where coverage[t] is the sum of
    the attention before it.
    """
    return _CoveredAttention.apply(scores, weight)

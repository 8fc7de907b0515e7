"""What a search optimizes: a metric, a cost, or a weighted sum of them."""

import re
from collections.abc import Mapping
from typing import Any

from swarmsum.errors import UserError, unknown
from swarmsum.metrics.scoring import HIGHER_IS_BETTER, METRICS
from swarmsum.space import is_number

COSTS = ("train-seconds", "decode-seconds", "parameters", "peak-memory", "energy", "carbon")
TIMED_COSTS = frozenset(COSTS) - {"parameters"}
"""They are measured, and so differ from run to run."""
_TERM = re.compile(r"\s*([+-]?)\s*(?:(\d*\.?\d+(?:e[+-]?\d+)?)\s*\*\s*)?([A-Za-z][\w-]*)\s*")


class Objective:
    def __init__(self, given: Any) -> None:
        """From a name, `{rouge2: 1, words: -0.1}`, or `rouge2 - 0.1*words`."""
        weights = _parsed(given) if isinstance(given, str) else given
        if not (isinstance(weights, Mapping) and weights and all(map(is_number, weights.values()))):
            raise UserError("write a metric's name, or weights, as in {rouge2: 1, words: -0.1}")
        known = {name.lower(): name for name in METRICS + COSTS}
        for name in weights:
            if str(name).lower() not in known:
                raise UserError(unknown("objective", name, known.values()))
        self.weights = {known[name.lower()]: float(weight) for name, weight in weights.items()}
        first, is_plain = next(iter(self.weights)), [*self.weights.values()] == [1]
        self.maximized = not is_plain or first in HIGHER_IS_BETTER
        """A sum always is."""
        if not is_plain and not any(
            w * (1 if n in HIGHER_IS_BETTER else -1) > 0 for n, w in self.weights.items()
        ):
            raise UserError(
                "a sum is maximized, so give scores positive weights and costs negative ones"
            )
        terms = " + ".join(f"{weight:.12g}*{name}" for name, weight in self.weights.items())
        self.name = first if is_plain else terms.replace("+ -", "- ")

    @property
    def is_known_early(self) -> bool:
        """Whether a half-trained model's value hints at the trained one's."""
        return self.maximized and not self.weights.keys() & COSTS

    def value(self, scores: Mapping[str, float]) -> float:
        return sum(weight * scores[name] for name, weight in self.weights.items())


def _parsed(text: str) -> dict[str, float] | None:
    terms = list(_TERM.finditer(text))
    if "".join(term[0] for term in terms) != text or not all(term[1] for term in terms[1:]):
        return None
    weights: dict[str, float] = {}
    for sign, weight, name in (term.groups() for term in terms):
        weights[name] = weights.get(name, 0) + float(sign + (weight or "1"))
    return weights

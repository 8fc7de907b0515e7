"""Swarm optimizers that tune text summarizers.

The names load on first use, so that `swarmsum.optimizers` needs neither torch nor pydantic.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from swarmsum.errors import UserError

if TYPE_CHECKING:
    from swarmsum import metrics, optimizers
    from swarmsum.experiments.driver import run
    from swarmsum.experiments.export import export
    from swarmsum.experiments.trained import load

__all__ = ["UserError", "export", "load", "metrics", "optimizers", "run"]

_HOMES = {
    "export": "swarmsum.experiments.export:export",
    "load": "swarmsum.experiments.trained:load",
    "metrics": "swarmsum.metrics:",
    "optimizers": "swarmsum.optimizers:",
    "run": "swarmsum.experiments.driver:run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swarmsum' has no attribute {name!r}")
    return pkgutil.resolve_name(_HOMES[name])

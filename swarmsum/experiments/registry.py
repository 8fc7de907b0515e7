"""Summarizers by name. A model's module, and torch with it, loads only when it is named."""

import pkgutil
from typing import Any

from swarmsum.errors import UserError, unknown
from swarmsum.models.base import Summarizer

BASELINES = ("lead", "last", "oracle")
MODELS = {
    "pointer-generator": "swarmsum.models.pointer_generator:PointerGenerator",
    "lead": "swarmsum.models.baselines:Lead",
    "last": "swarmsum.models.baselines:Last",
    "oracle": "swarmsum.models.baselines:Oracle",
}


def model_class(name: str) -> type[Summarizer[Any]]:
    """`name` is a built-in model's, or `module:Class`."""
    if name not in MODELS and ":" not in name:
        raise UserError(unknown("model", name, MODELS))
    try:
        found = pkgutil.resolve_name(MODELS.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"can't import the model {name!r} ({error}); install it, or put it on PYTHONPATH"
        ) from None
    if not (isinstance(found, type) and issubclass(found, Summarizer)):
        raise UserError(f"the model {name!r} is no subclass of swarmsum.models.Summarizer")
    return found

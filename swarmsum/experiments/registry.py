"""Summarizers by name. A model's module, and torch with it, loads only when it is named."""

import pkgutil
from importlib.metadata import entry_points
from typing import Any

from swarmsum.errors import UserError, unknown
from swarmsum.models.base import Summarizer

BASELINES = ("lead", "last", "oracle", "top-hits")
MODELS = {
    "lstm-attention": "swarmsum.models.recurrent_models:LstmAttention",
    "coverage": "swarmsum.models.recurrent_models:Coverage",
    "pointer-generator": "swarmsum.models.recurrent_models:PointerGenerator",
    "transformer": "swarmsum.models.transformer:Transformer",
    "selector": "swarmsum.models.selector:Selector",
    "trimmer": "swarmsum.models.trimmer:Trimmer",
    "select-rewrite": "swarmsum.models.select_rewrite:SelectRewrite",
    "pretrained": "swarmsum.models.pretrained:Pretrained",
    "keras-lstm": "swarmsum.models.keras_lstm:KerasLstm",
    "survey": "swarmsum.survey.model:SurveyModel",
    "lead": "swarmsum.models.baselines:Lead",
    "last": "swarmsum.models.baselines:Last",
    "oracle": "swarmsum.models.baselines:Oracle",
    "top-hits": "swarmsum.survey.model:TopHits",
}


def known_models() -> dict[str, str]:
    return MODELS | {
        entry.name: entry.value
        for entry in entry_points(group="swarmsum.models")
        if entry.name not in MODELS
    }


def address_of(name: str) -> str:
    """`name` is a built-in model's, an entry point's in `swarmsum.models`, or `module:Class`."""
    if name in MODELS or ":" in name:
        return MODELS.get(name, name)
    known = known_models()
    if name not in known:
        raise UserError(unknown("model", name, known))
    return known[name]


def model_class(name: str) -> type[Summarizer[Any]]:
    try:
        found = pkgutil.resolve_name(address_of(name))
    except UserError:
        raise
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"can't import the model {name!r} ({error}); install it, or put it on PYTHONPATH"
        ) from None
    if not (isinstance(found, type) and issubclass(found, Summarizer)):
        raise UserError(f"the model {name!r} is no subclass of swarmsum.models.Summarizer")
    return found

"""A JSON Schema of the study file, for editors."""

import warnings
from typing import Any

from swarmsum.data.spec import MAX_FOLDS
from swarmsum.errors import UserError
from swarmsum.experiments.catalog import catalog, settings_of
from swarmsum.experiments.grids.cells import ModelEntry, Variant
from swarmsum.experiments.objective import COSTS
from swarmsum.experiments.study import Study
from swarmsum.metrics.scoring import METRICS


class _Parts(Study):
    model_entry: ModelEntry
    variant: Variant


def study_schema() -> dict[str, Any]:
    """The checked form's schema, widened by the short forms and lists that a file may have."""
    schema, names = _Parts.model_json_schema(), catalog()
    keys, parts = schema["properties"], schema["$defs"]
    parts["Space"] = {"type": "object", "properties": _settings(names["models"])}
    for owner in schema, parts["ModelEntry"], parts["Variant"]:
        owner["properties"]["space"] = {"$ref": "#/$defs/Space"}
    weights = {"type": "object", "additionalProperties": {"type": "number"}}
    keys |= {
        "data": {"anyOf": [{"type": "string"}, keys["data"]]},
        "model": _one_or_several(_name(names["models"]), keys.pop("model_entry")),
        "optimizer": _one_or_several(_name(names["optimizers"]), {"$ref": "#/$defs/Optimizer"}),
        "seed": _one_or_several(keys["seed"]),
        "objective": _one_or_several(_name([*METRICS, *COSTS]), weights),
        "metrics": _one_or_several(_name(METRICS)),
        "constraints": _one_or_several({"type": "string"}),
        "variants": {
            "type": "object",
            "additionalProperties": {"anyOf": [keys.pop("variant"), {"type": "null"}]},
        },
        "folds": {"type": "integer", "minimum": 2, "maximum": MAX_FOLDS},
    }
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "swarmsum study"}
    return head | schema | head | {"required": ["data", "model"]}


def _name(known: Any) -> dict[str, Any]:
    """Others are allowed, such as a plug-in's."""
    return {"type": "string", "examples": list(known)}


def _one_or_several(*forms: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [*forms, {"type": "array", "items": {"anyOf": list(forms)}}]}


def _settings(models: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for model in models:
        try:
            own = settings_of(model)
        except UserError as error:
            warnings.warn(f"the schema lacks {model}'s settings: {error}", stacklevel=2)
            continue
        for name, setting in own.items():
            examples = {"examples": setting["choices"]} if setting["choices"] else {}
            found.setdefault(name, {"description": setting["description"], **examples})
    return found

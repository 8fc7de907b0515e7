"""What there is to choose from: models, their settings, optimizers and recipes."""

import itertools
from typing import Any, Literal, get_args, get_origin

from swarmsum.experiments.registry import known_models, model_class
from swarmsum.experiments.study import NO_SEARCH, recipes
from swarmsum.optimizers.registry import NAMES, RULES

_MODELS = {
    "lstm-attention": "A recurrent encoder, and a decoder with attention.",
    "coverage": "That, with the coverage vector and loss.",
    "pointer-generator": "That, with a gate that copies from the source.",
    "transformer": "With a key-value cache and an optional copy head.",
    "selector": "Picks whole sentences by a support vector machine over named features.",
    "trimmer": "Picks and shortens sentences by the words that a reference is likely to have.",
    "select-rewrite": "A pointer-generator that the selector's scores guide.",
    "pretrained": "Any Hugging Face encoder-decoder or causal model. An extra.",
    "keras-lstm": "An LSTM with attention in Keras 3. An extra.",
    "survey": "A literature survey from an index's citing sentences.",
    "lead": "Baseline: the first sentences.",
    "last": "Baseline: the last sentences.",
    "oracle": "Baseline: the sentences that best match the reference.",
    "top-hits": "Baseline for surveys: the search's best sentences.",
}
_OPTIMIZERS = {
    **dict.fromkeys(RULES, "The swarm, guided by a surrogate of all trials. For tens of trials."),
    **{f"{name}-classic": "The swarm as published. For thousands of trials." for name in RULES},
    "random": "Random search.",
    "cmaes": "CMA-ES, from the cmaes library.",
    "tpe": "Optuna's tree-structured Parzen estimator.",
    "gp": "Optuna's Gaussian process.",
    "mealpy:NAME": "Any of mealpy's algorithms. An extra.",
    "pyswarms:NAME": "Any of PySwarms' algorithms. An extra.",
    NO_SEARCH: "No search: trains the settings as they are.",
}


def catalog() -> dict[str, dict[str, str]]:
    return {
        "models": {name: _MODELS.get(name, where) for name, where in known_models().items()},
        "optimizers": {name: _OPTIMIZERS[name] for name in [*NAMES, NO_SEARCH]},
        "recipes": {name: _comment(path.read_text("utf-8")) for name, path in recipes().items()},
    }


def settings_of(model: str) -> dict[str, dict[str, Any]]:
    settings = model_class(model).settings_class
    return {
        name: {
            "default": field.get_default(call_default_factory=True, validated_data={})
            if not field.is_required()
            else None,
            "stage": settings.stage_of(name),
            "description": field.description or "",
            "choices": _choices(field.annotation),
        }
        for name, field in settings.model_fields.items()
    }


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _comment(recipe: str) -> str:
    lines = itertools.takewhile(lambda line: line.startswith("#"), recipe.splitlines())
    return " ".join(line.removeprefix("# ") for line in lines)

"""What this machine offers, and whether each device trains as the CPU does."""

import importlib.util
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.constants import HF_HUB_CACHE

from swarmsum.data.dataset import Dataset
from swarmsum.data.store import Split
from swarmsum.experiments import limits
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.files import cache_folder
from swarmsum.models.base import Context, Precision
from swarmsum.models.devices import describe_device, fastest_precision, gpu_memories

EXTRAS = {
    "pretrained": ["transformers", "peft"],
    "entities": ["spacy"],
    "keras": ["keras"],
    "tensorflow": ["keras", "tensorflow"],
    "metrics": ["nltk", "sacrebleu"],
    "wordnet": ["nltk"],
    "bertscore": ["bert_score", "transformers"],
    "mealpy": ["mealpy"],
    "pyswarms": ["pyswarms"],
    "ray": ["ray"],
    "postgresql": ["psycopg"],
}
_MODELS, _EXAMPLES, _GB = ("pointer-generator", "transformer"), 4, 2**30
# A GPU's fp32 is partly TF32, which has 10 bits of precision. bf16 has 7.
_TOLERANCES: dict[Precision, float] = {"fp32": 0.01, "bf16": 0.1}
_ONE_STEP = {"batch_size": _EXAMPLES, "training_optimizer": "sgd", "learning_rate": 1.0}
_PLAIN = {"dropout": 0.0, "coverage_start": 0.0, "min_word_examples": 1, "max_source_tokens": 200}


def examine() -> dict[str, Any]:
    gigabytes = {"cpu": limits.memory() / _GB} | {f"cuda:{n}": s for n, s in gpu_memories().items()}
    precisions = {device: fastest_precision(device) for device in gigabytes}
    examples = Dataset("aclsum").splits["train"].sample(_EXAMPLES)
    return {
        "versions": Machine("cpu", 1, "fp32").describe()["versions"],
        "cores": limits.cores(),
        "memory_gb": gigabytes["cpu"],
        "devices": [
            {"device": d, "name": describe_device(d), "memory_gb": size, "precision": precisions[d]}
            for d, size in gigabytes.items()
        ],
        "gpu_note": None if len(gigabytes) > 1 else _why_no_gpu(),
        "missing_by_extra": {
            extra: [name for name in modules if not importlib.util.find_spec(name)]
            for extra, modules in EXTRAS.items()
        },
        "cache": _cache(),
        "checks": [
            check_step(model, examples, Context(device, limits.cores(), precision))
            for device, fastest in precisions.items()
            for precision in _TOLERANCES
            if precision in ("fp32", fastest)
            for model in _MODELS
        ],
    }


def check_step(
    model: str, examples: Split, context: Context, settings: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    found = {"device": context.device, "precision": context.precision, "model": model}
    given = _ONE_STEP | _PLAIN | dict(settings or {})
    _, before = _trained(model, examples, Context(), given | {"epochs": 0.0})
    right_loss, right = _trained(model, examples, Context(), given | {"epochs": 1.0})
    try:
        loss, after = _trained(model, examples, context, given | {"epochs": 1.0})
    except (RuntimeError, ArithmeticError) as error:
        return found | {"passed": False, "error": str(error).partition("\n")[0]}
    errors = {
        "loss_error": abs(loss[0] / right_loss[0] - 1),
        "update_error": float((after - right).norm() / (right - before).norm()),
    }
    passed = all(error < _TOLERANCES[context.precision] for error in errors.values())
    return found | errors | {"passed": passed, "error": None}


def _trained(
    name: str, examples: Split, context: Context, settings: dict[str, Any]
) -> tuple[list[float], torch.Tensor]:
    """Each step's loss, and all the weights in a row."""
    losses: list[float] = []

    def note(fraction: float, reported: Mapping[str, float]) -> Any:
        losses.append(reported["loss"])

    kind = model_class(name)
    model: Any = kind(kind.settings_class(**settings), replace(context, report=note))
    model.fit(examples)
    return losses, torch.cat([each.detach().cpu().flatten() for each in model.network.parameters()])


def _why_no_gpu() -> str:
    if torch.version.cuda is None and torch.version.hip is None:
        return "No GPU: this build of torch is for CPUs alone."
    return "No GPU: torch sees none. Check nvidia-smi and CUDA_VISIBLE_DEVICES."


def _cache() -> dict[str, Any]:
    root = cache_folder("")
    folders = {each.name: each for each in sorted(root.iterdir()) if each.is_dir()}
    folders[f"Hugging Face, in {HF_HUB_CACHE}"] = Path(HF_HUB_CACHE)
    return {
        "folder": str(root),
        "free_gb": shutil.disk_usage(root).free / _GB,
        "megabytes": {
            name: sum(file.lstat().st_size for file in folder.rglob("*")) / 2**20
            for name, folder in folders.items()
        },
    }

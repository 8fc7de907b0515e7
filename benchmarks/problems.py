"""The problems on which optimizers are compared. Every one is a regret to minimize."""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Values = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    space: dict[str, Any]
    regret: Callable[[Values], float]
    noise: float = 0.0
    """Optimizers see the regret plus Gaussian noise of this size."""
    curve: Callable[[Values], list[float]] | None = None


def generator(seed: int, purpose: str) -> np.random.Generator:
    """A stream unrelated to an optimizer's of the same seed, which would give the optimum away."""
    return np.random.default_rng([*purpose.encode(), seed])


def _vector(values: Values) -> np.ndarray:
    return np.array([values[f"x{axis}"] for axis in range(len(values))], dtype=float)


def _rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _grid(configurations: list[Values]) -> tuple[dict[str, Any], list[tuple[int, ...]]]:
    """Each varying hyperparameter as an index of its sorted levels, and each row's cell."""
    levels = {name: sorted({each[name] for each in configurations}) for name in configurations[0]}
    levels = {name: values for name, values in levels.items() if len(values) > 1}
    space = {name: {"low": 0, "high": len(values) - 1} for name, values in levels.items()}
    cells = [tuple(levels[name].index(each[name]) for name in levels) for each in configurations]
    return space, cells


def _lookup(space: dict[str, Any], table: dict[Any, Any], missing: Any) -> Callable[[Values], Any]:
    return lambda values: table.get(tuple(values[name] for name in space), missing)


@cache
def tables(folder: Path) -> dict[str, Problem]:
    """Zhang and Duh's trained Transformers: BLEU below the best. A hole scores as the worst."""
    names = "bpe_symbols num_layers num_embed ff_num_hidden attention_heads initial_learning_rate"
    by_corpus = defaultdict(list)
    for row in _rows(folder / "tables.jsonl.gz"):
        by_corpus[row["corpus"]].append(row)
    problems = {}
    for corpus, rows in by_corpus.items():
        space, cells = _grid([{name: row[name] for name in names.split()} for row in rows])
        bleu = np.array([row["dev_bleu"] for row in rows])
        table = dict(zip(cells, (bleu.max() - bleu).tolist(), strict=True))
        problems[corpus] = Problem(space, _lookup(space, table, max(table.values())))
    return problems


@cache
def curves(folder: Path) -> dict[str, Problem]:
    """Their learning curves: the lowest perplexity so far, in percent above the table's best."""
    by_task = defaultdict(list)
    for row in _rows(folder / "curves.jsonl.gz"):
        by_task[f"{row['dataset_name']}-{row['basemodel']}"].append(row)
    problems = {}
    for task, rows in by_task.items():
        # The models' width, feed-forward size and depth vary together when fine-tuning.
        tied = {"ff_num_hidden", "num_layers"} if rows[0]["task"] == "finetune" else set()
        space, cells = _grid(
            [{k: v for k, v in row["hyperparams"].items() if k not in tied} for row in rows]
        )
        # A cell that was trained more than once keeps its first run.
        runs = dict(reversed(list(zip(cells, rows, strict=True))))
        best = min(row["perplexity_optimal"] for row in runs.values())
        table = {
            cell: (100 * (np.minimum.accumulate(row["perplexity_curve"]) / best - 1)).tolist()
            for cell, row in runs.items()
        }
        curve = _lookup(space, table, max(table.values(), key=lambda each: each[-1]))
        problems[task] = Problem(space, lambda values, of=curve: of(values)[-1], curve=curve)
    return problems


def _ackley(z: np.ndarray) -> float:
    bowl = 20 - 20 * np.exp(-0.2 * np.sqrt(np.mean(z**2)))
    return bowl + np.e - np.exp(np.mean(np.cos(2 * np.pi * z)))


def _rosenbrock(z: np.ndarray) -> float:
    x = 0.4 * z + 1
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def _levy(z: np.ndarray) -> float:
    w = 1 + z / 2
    middle = np.sum((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2))
    last = (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return np.sin(np.pi * w[0]) ** 2 + middle + last


FUNCTIONS: dict[str, Callable[[np.ndarray], float]] = {
    "sphere": lambda z: np.sum(z**2),
    "ellipsoid": lambda z: np.sum(np.cumsum(z) ** 2),
    "rosenbrock": _rosenbrock,
    "ackley": lambda z: _ackley(4 * z),
    "levy": _levy,
    "rastrigin": lambda z: np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)),
}


def shifted(name: str, size: int, seed: int) -> Problem:
    """A test function on -5 to 5, whose optimum the seed puts anywhere from -4 to 4."""
    optimum = generator(seed, "optimum").uniform(-4, 4, size)
    space = {f"x{axis}": {"low": -5.0, "high": 5.0} for axis in range(size)}
    return Problem(space, lambda values: float(FUNCTIONS[name](_vector(values) - optimum)))


def mixint(function: int, size: int, seed: int) -> Problem:
    """COCO's bbob-mixint. It hides the optimum, so this regret has an unknown offset."""
    import cocoex

    options = f"dimensions: {size} function_indices: {function}"
    suite = cocoex.Suite("bbob-mixint", f"instances: {seed + 1}", options)
    problem = suite[0]
    space = {}
    for axis, bounds in enumerate(zip(problem.lower_bounds, problem.upper_bounds, strict=True)):
        kind = int if axis < problem.number_of_integer_variables else float
        space[f"x{axis}"] = {"low": kind(bounds[0]), "high": kind(bounds[1])}
    return Problem(space, lambda values, _keep=suite: float(problem(_vector(values))))


def subset(seed: int) -> Problem:
    """Of forty features eight help, two pairs of them more together. The others cost a little."""
    rng = generator(seed, "features")
    names = [f"f{index}" for index in range(40)]
    useful = [names[index] for index in rng.choice(40, 8, replace=False)]
    gains = dict(zip(useful, rng.uniform(0.5, 1.5, 8), strict=True))
    pairs = [set(useful[:2]), set(useful[2:4])]

    def regret(values: Values) -> float:
        chosen = set(values["features"])
        missed = sum(gain for name, gain in gains.items() if name not in chosen)
        broken = sum(0.5 for pair in pairs if not pair <= chosen)
        return float(missed + broken + 0.1 * len(chosen - gains.keys()))

    return Problem({"features": {"subset": names}}, regret, noise=0.3)

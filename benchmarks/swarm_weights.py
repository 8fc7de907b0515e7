"""Trains a tiny pointer-generator's weights by each swarm rule, and by Adam.

    python -m benchmarks.swarm_weights

All see the same examples in every pass, so that a swarm's fitness has no noise.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from optuna.distributions import FloatDistribution
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from swarmsum.data.corpus import Corpus
from swarmsum.data.dataset import Dataset
from swarmsum.data.spec import DataSpec
from swarmsum.metrics import rouge
from swarmsum.models.base import Context
from swarmsum.models.neural.batches import Source, pad
from swarmsum.models.neural.recurrent import PointerSettings
from swarmsum.models.recurrent_models import PointerGenerator
from swarmsum.optimizers.cube import Cube
from swarmsum.optimizers.guided import Guided
from swarmsum.optimizers.registry import GUIDED_DEFAULTS, RULES

SETTINGS = PointerSettings(
    embedding_size=8, hidden_size=8, vocabulary_size=200, dropout=0.0, coverage=False, min_length=55
)
POPULATION, REACH = 30, 2.0
"""A swarm may move each weight this far from its usual random start."""
Loss = Callable[[], torch.Tensor]


def by_adam(weights: list[torch.nn.Parameter], loss: Loss, rounds: int) -> None:
    adam = torch.optim.Adam(weights, lr=0.02)
    for _ in range(rounds):
        adam.zero_grad()
        loss().backward()
        adam.step()


@torch.no_grad()
def by_swarm(
    name: str, weights: list[torch.nn.Parameter], loss: Loss, rounds: int, seed: int
) -> None:
    start = parameters_to_vector(weights)

    def fitness(position: np.ndarray) -> float:
        vector_to_parameters(start + REACH * torch.tensor(2 * position - 1).float(), weights)
        return -loss().item()

    cube = Cube({str(number): FloatDistribution(0, 1) for number in range(len(start))})
    swarm = Guided(RULES[name](**GUIDED_DEFAULTS[name] | {"population": POPULATION}), rounds)
    # The rule flies over the true loss here; there is no surrogate.
    best, _ = swarm.fly(
        cube,
        np.full((1, len(start)), 0.5),
        lambda positions: np.array([fitness(each) for each in positions]),
        np.random.default_rng(seed),
    )
    fitness(best)


def measure(method: str, seed: int, examples: int, rounds: int) -> list[float]:
    splits = Dataset(DataSpec(path="aclsum", sections=["abstract"])).splits
    train, validation = splits["train"].sample(examples), splits["validation"]
    model, corpus = PointerGenerator(SETTINGS, Context(seed=seed)), Corpus.of(train)
    model.start(corpus)
    rows, weights = range(len(corpus)), list(model.network.parameters())
    source = Source.of([corpus.source(row) for row in rows], "cpu")
    target = pad([corpus.summary(row) for row in rows], "cpu")

    def loss() -> torch.Tensor:
        return model.network.loss(source, target, 1.0)

    began = time.perf_counter()
    if method == "adam":
        by_adam(weights, loss, rounds)
    elif method in RULES:
        by_swarm(method, weights, loss, rounds, seed)
    seconds = time.perf_counter() - began
    scores = rouge(model.summarize(validation), [each.references for each in validation])
    losses = loss().item(), model.validation_loss(validation, 1.0)
    return [model.parameter_count(), seconds, *losses, 100 * scores["rouge1"].f1.mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=60, help="Adam's steps, and generations")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    PointerGenerator.warm_up()
    print("method: weights, seconds, training loss, validation loss, validation ROUGE-1 (range)")
    for method in "untrained", "adam", *RULES:
        runs = [measure(method, s, options.examples, options.rounds) for s in range(options.seeds)]
        cells = [f"{np.mean(v):.2f} ({min(v):.2f}-{max(v):.2f})" for v in zip(*runs, strict=True)]
        print(f"{method}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()

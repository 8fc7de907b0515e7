"""How often `compare` names a winner in simulated grids of five seeds.

    python -m benchmarks.false_winners

Each score is a model's level, a seed's luck, and noise with a standard deviation of 1. One model
is the hard case, since several average the noise away.
"""

import argparse

import numpy as np

from swarmsum.experiments.grids.comparison import verdicts


def shares(optimizers: int, models: int, lead: float, grids: int, seeds: int = 5) -> list[float]:
    """Of grids whose winner is the first optimizer, which has the lead, and is another."""
    rng, named = np.random.default_rng([optimizers, models, round(lead)]), []
    for _ in range(grids):
        scores = rng.normal(size=(models, optimizers, seeds)) + 2 * rng.normal(size=seeds)
        scores += 5 * rng.normal(size=(models, 1, 1))
        scores[:, 0] += lead
        table = {
            (str(model), str(optimizer)): dict(enumerate(scores[model, optimizer]))
            for model, optimizer in np.ndindex(models, optimizers)
        }
        named.append(verdicts(table)[0].winner)
    return [named.count("0") / grids, sum(name not in ("0", None) for name in named) / grids]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grids", type=int, default=2000)
    grids = parser.parse_args().grids
    print("Optimizers | Models | A winner among equals | A lead of 3 found | Another named instead")
    for optimizers, models in (2, 1), (3, 1), (4, 1), (8, 1), (2, 3), (4, 3):
        false = sum(shares(optimizers, models, 0, grids))
        cells = (f"{share:.1%}" for share in (false, *shares(optimizers, models, 3, grids)))
        print(optimizers, models, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()

"""Every optimizer on a suite of problems: a table with 95% intervals, and regret curves.

    python -m benchmarks.optimizers tables --data FOLDER --seeds 200

Each search's result is appended to a file in --out, so the same command continues after a stop.
"""

import argparse
import json
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap, rankdata

from benchmarks import problems
from benchmarks.problems import Problem
from benchmarks.searches import ABLATIONS, search, search_curves

GUIDED = ["pso", "whale", "ant-colony"]
EVERY = [
    *GUIDED,
    *ABLATIONS,
    *(f"{name}-classic" for name in GUIDED),
    "tpe",
    "gp",
    "cmaes",
    "random",
]
EVERY += ["mealpy:PSO", "mealpy:WOA", "mealpy:ACOR", "pyswarms:GlobalBestPSO"]
SHARES = [0.1, 0.2, 0.3, 0.4]

Makers = dict[str, Callable[[int], Problem]]
Results = dict[str, dict[tuple[str, int], list[float]]]
"""By optimizer, then by problem and seed."""


def _fixed(found: dict[str, Problem]) -> Makers:
    return {name: lambda seed, problem=problem: problem for name, problem in found.items()}


def _sized(make: Callable[..., Problem], functions: list) -> Makers:
    return {f"{f}-{size}d": partial(make, f, size) for size in (5, 10) for f in functions}


@dataclass(frozen=True)
class Suite:
    problems: Callable[[Path], Makers]
    trials: int
    optimizers: list[str]
    pending: int = 1
    by_rank: bool = False
    """The problems' regrets have no common scale."""


SUITES = {
    "tables": Suite(lambda data: _fixed(problems.tables(data)), 30, EVERY),
    "pending": Suite(lambda data: _fixed(problems.tables(data)), 30, [*GUIDED, "tpe", "random"], 8),
    "curves": Suite(lambda data: _fixed(problems.curves(data)), 30, [*GUIDED, "tpe", "random"]),
    "mixint": Suite(lambda _: _sized(problems.mixint, [*range(1, 25)]), 50, EVERY, by_rank=True),
    "functions": Suite(
        lambda _: _sized(problems.shifted, [*problems.FUNCTIONS]), 50, EVERY, by_rank=True
    ),
    "subset": Suite(lambda _: {"subset": problems.subset}, 100, EVERY),
}


def _run(suite_name: str, data: Path, key: tuple[str, str, int]) -> list:
    suite, (optimizer, name, seed) = SUITES[suite_name], key
    problem = suite.problems(data)[name](seed)
    if suite_name == "curves":
        return [*key, search_curves(problem, optimizer, seed, suite.trials, SHARES)]
    return [*key, search(problem, optimizer, seed, suite.trials, suite.pending)]


def _collect(options: argparse.Namespace, optimizers: list[str]) -> Results:
    path = options.out / f"{options.suite}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    known = {tuple(row[:3]): row[3] for row in map(json.loads, lines)}
    wanted = [
        (optimizer, name, options.first_seed + index)
        for index in range(options.seeds)
        for name in SUITES[options.suite].problems(options.data)
        for optimizer in optimizers
        if optimizer != "gp" or index < options.gp_seeds
    ]
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    run, missing = partial(_run, options.suite, options.data), [k for k in wanted if k not in known]
    with multiprocessing.get_context("spawn").Pool(options.workers) as pool:
        for row in pool.imap_unordered(run, missing):
            known[tuple(row[:3])] = row[3]
            with path.open("a") as file:
                print(json.dumps(row), file=file)
    results: Results = defaultdict(dict)
    for optimizer, name, seed in wanted:
        results[optimizer][name, seed] = known[optimizer, name, seed]
    return results


def _interval(
    *samples: np.ndarray, statistic: Callable[..., np.ndarray] = np.mean, digits: int = 2
) -> str:
    """A statistic of paired searches, with its bootstrap interval."""
    found = bootstrap(samples, statistic, paired=True, method="percentile", n_resamples=2000, rng=0)
    low, high = found.confidence_interval
    return f"{statistic(*samples, axis=0):.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def _ratio(ours: np.ndarray, theirs: np.ndarray, axis: int) -> np.ndarray:
    return ours.mean(axis) / theirs.mean(axis)


def _finals(results: Results, *optimizers: str) -> list[np.ndarray]:
    """Final regrets on the searches that these optimizers all ran."""
    shared = [key for key in results[optimizers[0]] if all(key in results[o] for o in optimizers)]
    return [np.array([results[o][key][-1] for key in shared]) for o in optimizers]


def _ranks(results: Results) -> dict[str, np.ndarray]:
    """Among the optimizers that ran every seed, after each trial: (searches, trials)."""
    most = max(map(len, results.values()))
    curves = {name: list(each.values()) for name, each in results.items() if len(each) == most}
    return dict(zip(curves, rankdata(list(curves.values()), axis=0), strict=True))


def _table(suite_name: str, results: Results) -> list[list[str]]:
    if suite_name == "curves":
        rows = [
            ["Optimizer", "30 full trials", *(f"Halving, {s:.0%} of the steps" for s in SHARES)]
        ]
        for name, each in results.items():
            rows.append([name, *map(_interval, np.transpose(list(each.values())))])
        return rows
    peers = [name for name in ("tpe", "gp", "surrogate-near-best") if name in results]
    if SUITES[suite_name].by_rank:
        ranks = _ranks(results)
        rows = [
            ["Optimizer", f"Mean rank of {len(ranks)}", *(f"Beats {peer}, %" for peer in peers)]
        ]
        for name in results:
            pairs = (_finals(results, name, peer) for peer in peers)
            wins = (_interval(50 + 50 * np.sign(theirs - ours), digits=0) for ours, theirs in pairs)
            rows.append(
                [name, _interval(ranks[name][:, -1], digits=1) if name in ranks else "", *wins]
            )
        return rows
    rows = [["Optimizer", "Mean regret", *(f"Over {peer}'s" for peer in peers)]]
    for name in results:
        ratios = (_interval(*_finals(results, name, peer), statistic=_ratio) for peer in peers)
        rows.append([name, _interval(*_finals(results, name), digits=3), *ratios])
    return rows


def _by_problem(results: Results, column: int) -> list[list[str]]:
    """On the seeds that all ran. COCO's values have an offset, so only their order matters."""
    shared = set.intersection(*map(set, results.values()))
    rows = [["Mean on", *results]]
    for name in dict.fromkeys(name for name, _ in next(iter(results.values()))):
        keys = [key for key in shared if key[0] == name]
        rows.append(
            [name, *(f"{np.mean([r[k][column] for k in keys]):.4g}" for r in results.values())]
        )
    return rows


def _plot(suite_name: str, results: Results, path: Path) -> None:
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    by_rank, figure = SUITES[suite_name].by_rank, Figure((8, 4.5), layout="constrained")
    curves = (
        _ranks(results) if by_rank else {n: np.array([*r.values()]) for n, r in results.items()}
    )
    axes = figure.subplots()
    axes.set_prop_cycle(color=colormaps["tab20"].colors[::2] + colormaps["tab20"].colors[1::2])
    for name, each in curves.items():
        mean, error = each.mean(0), 1.96 * each.std(0) / np.sqrt(len(each))
        trials = np.arange(1, len(mean) + 1)
        (line,) = axes.plot(trials, mean, label=name, linewidth=2 if name in GUIDED else 1)
        axes.fill_between(trials, mean - error, mean + error, color=line.get_color(), alpha=0.12)
    axes.set(xlabel="Trials", ylabel="Mean rank" if by_rank else "Mean regret", title=suite_name)
    axes.set_yscale("linear" if by_rank else "log")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument(
        "--data", type=Path, help="the folder of tables.jsonl.gz and curves.jsonl.gz"
    )
    parser.add_argument("--optimizers", nargs="+")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--gp-seeds", type=int, default=50, help="fewer, as it is slow")
    parser.add_argument(
        "--first-seed", type=int, default=1000, help="lower ones served development"
    )
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results"))
    options = parser.parse_args()
    if options.suite in ("tables", "pending", "curves") and not options.data:
        parser.error("this suite needs --data")
    options.out.mkdir(parents=True, exist_ok=True)
    results = _collect(options, options.optimizers or SUITES[options.suite].optimizers)
    tables = [_table(options.suite, results)]
    if options.suite == "curves":
        tables += [_by_problem(results, 0), _by_problem(results, -1)]
    else:
        tables.append(_by_problem(results, -1))
        _plot(options.suite, results, options.out / f"{options.suite}.png")
    for header, *rows in tables:
        print(
            *(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]),
            "",
            sep="\n",
        )


if __name__ == "__main__":
    main()

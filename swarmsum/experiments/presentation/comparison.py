"""A comparison as tables and sentences."""

from collections.abc import Iterator
from typing import Any

from swarmsum.experiments.grids.comparison import CellSummary, Comparison
from swarmsum.experiments.grids.significance import Difference, Estimate, Verdict
from swarmsum.experiments.presentation.tables import HEADINGS, Table, method_text
from swarmsum.experiments.study import NO_SEARCH
from swarmsum.optimizers.registry import RULES

_DETAILS = (
    "rouge1",
    "rouge2",
    "rougeL",
    "rougeLsum",
    "meteor",
    "bleu",
    "bertscore",
    "repeated-trigrams",
)


def optimizer_text(label: str) -> str:
    """Guided swarms are labelled, so that nobody takes them for the published rules."""
    if label == NO_SEARCH:
        return "no search"
    return f"{label} (guided)" if label.partition(" ")[0] in RULES else label


def metric_text(name: str) -> str:
    return HEADINGS.get(name, name)


def estimate_text(found: Estimate | None, sign: str = "") -> str:
    if found is None:
        return ""
    margin = "" if found.high is None else f" ±{found.high - found.mean:.2f}"
    return f"{found.mean:{sign}.2f}{margin}"


def _gain_text(gain: Difference | None) -> str:
    p = "" if gain is None or gain.p is None else f", p {gain.p:.3f}".replace("0.000", "< 0.001")
    return estimate_text(gain, "+") + p


def comparison_tables(found: Comparison) -> Iterator[Table]:
    cells = [*found.cells, *found.defaults]
    models = list(dict.fromkeys(cell.model for cell in cells))
    optimizers = list(dict.fromkeys(cell.optimizer for cell in cells))
    at = {(cell.model, cell.optimizer): cell for cell in cells}
    what = f"{metric_text(found.metric)} on the {found.split} split"
    method = method_text(found.method, cells[0].scores)
    method += f" over {'folds' if found.folds else 'seeds'}"
    ranked = ["Mean rank"] * bool(found.ranks)
    own_baselines = [next(c.baselines for c in cells if c.model == model) for model in models]

    rows: list[list[Any]] = [
        [optimizer_text(name), *(estimate_text(at.get((model, name))) for model in models)]
        + [found.ranks.get(name) for _ in ranked]
        for name in optimizers
    ]
    rows += [
        [f"baseline: {name}", *(own.get(name) for own in own_baselines), *[None] * len(ranked)]
        for name in own_baselines[0]
    ]
    if optimizers != [NO_SEARCH]:
        yield Table(
            f"{what}, of each study's winner: {method}", ["Optimizer", *models, *ranked], rows
        )
    yield _details(found, cells, f"Means on the {found.split} split: {method}")
    if gains := [cell for cell in found.cells if cell.over_random or cell.over_defaults]:
        rows = [
            [
                cell.model,
                optimizer_text(cell.optimizer),
                cell.rank,
                *map(_gain_text, (cell.over_random, cell.over_defaults)),
            ]
            for cell in gains
        ]
        title = f"Gains in {what}: paired t-tests, with Holm's correction over this table"
        yield Table(title, ["Model", "Optimizer", "Rank", "Over random", "Over defaults"], rows)
    rows = [
        [verdict.leader, other, _gain_text(lead)]
        for verdict in filter(None, (found.optimizers, found.models))
        for other, lead in verdict.leads.items()
    ]
    if rows:
        title = f"Leads in {what}: paired t-tests, with Holm's correction for each leader"
        yield Table(title, ["Leader", "Against", "Lead"], rows)
    if groups := sorted({group for cell in cells for group in cell.groups}):
        names = [
            cell.model if optimizers == [NO_SEARCH] else f"{cell.model}, {cell.optimizer}"
            for cell in cells
        ]
        rows = [
            [group, *(estimate_text(cell.groups.get(group)) for cell in cells)]
            + [own.get(group) for own in found.baseline_groups.values()]
            for group in groups
        ]
        names += [f"baseline: {name}" for name in found.baseline_groups]
        yield Table(f"{what}, by group", ["Group", *names], rows)


def _details(found: Comparison, cells: list[CellSummary], title: str) -> Table:
    shown = [m for m in _DETAILS if m != found.metric and all(m in c.scores for c in cells)]
    order = list(dict.fromkeys(cell.model for cell in cells))
    differing = _differing_baselines(found, cells)
    rows: list[list[Any]] = [
        [
            cell.model,
            optimizer_text(cell.optimizer),
            len(cell.values),
            estimate_text(cell),
            *map(cell.scores.get, shown),
            *map(cell.baselines.get, differing),
        ]
        for cell in sorted(cells, key=lambda cell: order.index(cell.model))
    ]
    rows += [
        [f"baseline: {name}", None, None, scores.get(found.metric), *map(scores.get, shown)]
        for name, scores in found.baselines.items()
        if not differing
    ]
    header = ["Model", "Optimizer", "Folds" if found.folds else "Seeds"]
    header += map(metric_text, [found.metric, *shown])
    header += [f"{metric_text(found.metric)} of {name}" for name in differing]
    return Table(title, header, rows)


def _differing_baselines(found: Comparison, cells: list[CellSummary]) -> list[str]:
    """All of them, if rows read different data, as then no one row of baselines is right."""
    alike = [
        cell for cell in cells if not found.folds or cell.values.keys() == cells[0].values.keys()
    ]
    rounded = {tuple(round(value, 2) for value in cell.baselines.values()) for cell in alike}
    return list(cells[0].baselines) if len(rounded) > 1 else []


def conclusions(found: Comparison) -> list[str]:
    unit = "fold" if found.folds else "seed"
    verdicts = {"optimizer": found.optimizers, "model": found.models}
    said = [_sentence(verdict, kind, unit) for kind, verdict in verdicts.items() if verdict]
    return [*said, *found.notes]


def _sentence(verdict: Verdict, kind: str, unit: str) -> str:
    if verdict.winner:
        return (
            f"The best {kind} is {verdict.winner}: over {verdict.repeats} {unit}s it is ahead of "
            "every other, at the 5% level."
        )
    close = ", ".join(name for name, lead in verdict.leads.items() if not lead.is_clear)
    return (
        f"No {kind} is named best: {verdict.repeats} {unit}(s) can't separate {verdict.leader}, "
        f"which leads on average, from {close}."
    )


def flat_rows(found: Comparison) -> list[dict[str, Any]]:
    """One for each cell, for a spreadsheet."""
    cells = [*found.cells, *found.defaults]
    metrics = [name for name in HEADINGS if all(name in cell.scores for cell in cells)]
    return [
        {
            **cell.model_dump(include={"model", "optimizer", "seeds"}),
            "split": found.split,
            "metric": found.metric,
            **cell.model_dump(include={"mean", "low", "high", "rank"}),
            **{
                f"{name}_{key}": gain and getattr(gain, key)
                for name in ("over_random", "over_defaults")
                for gain in [getattr(cell, name)]
                for key in ("mean", "low", "high", "p")
            },
            **{name: cell.scores[name] for name in metrics},
        }
        for cell in cells
    ]

"""Puts the report together. It only reads the run, so it is safe beside a driver."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib import rc_context
from optuna.trial import TrialState

from swarmsum.errors import UserError, unknown
from swarmsum.experiments.finals import usage_of
from swarmsum.experiments.grids.cells import DEFAULTS
from swarmsum.experiments.grids.comparison import comparison_of
from swarmsum.experiments.grids.folder import cells_in
from swarmsum.experiments.presentation.comparison import comparison_tables, conclusions
from swarmsum.experiments.presentation.pages import STYLE, write_page
from swarmsum.experiments.presentation.tables import Table, usage_text
from swarmsum.experiments.report import result_plots, setting_plots
from swarmsum.experiments.report.answer import answer
from swarmsum.experiments.report.canvas import Plot
from swarmsum.experiments.report.evidence import Searched, grouped, leader, read_cells
from swarmsum.experiments.report.marking import Marked, marked
from swarmsum.experiments.report.progress_plots import progress
from swarmsum.files import atomic
from swarmsum.metrics.energy import combined

PLOT_FORMATS = ("svg", "pdf")
_MOST_MODELS, _MOST_CAUSES = 8, 30


class ModelPart(NamedTuple):
    name: str
    progress: list[Plot]
    settings: list[Plot]
    movement: list[Plot]
    training: list[Plot]
    fronts: list[Plot]
    samples: list[Marked]

    def plots(self) -> list[Plot]:
        return [*self.progress, *self.settings, *self.movement, *self.training, *self.fronts]


@rc_context(STYLE)
def write_report(path: Path, plot_formats: Sequence[str] = ()) -> Path:
    """Also saves each plot under `plots/` in the given formats."""
    for kind in set(plot_formats).difference(PLOT_FORMATS):
        raise UserError(f"--plots: {unknown('format', kind, PLOT_FORMATS)}")
    runs = cells_in(path)
    cells, finished = read_cells(runs), sum(bool(each.result) for each in runs)
    best = leader(cells)
    top = answer(best, finished) if best else None
    found = comparison_of(runs) if finished and len(runs) > 1 else None
    rows = grouped((each for each in cells if each.scored), lambda each: each.run.row)
    colours = {name: f"C{i}" for i, name in enumerate(grouped(cells, lambda e: e.optimizer))}
    first = sorted(rows, key=lambda name: best is None or name != best.run.row)[:_MOST_MODELS]
    models = [_model_part(name, rows[name], colours) for name in first]
    usage = {name: combined(usage_of(each.study) for each in own) for name, own in rows.items()}
    heat = list(result_plots.heat_map(found)) if found else []
    costs, total = list(result_plots.cost_bars(usage)), combined(usage_of(e.study) for e in cells)

    page = path / "report.html"
    write_page(
        page,
        "report.html",
        title=path.resolve().name,
        state=_state(cells, finished, len(runs)),
        answer=top,
        conclusions=conclusions(found) if found else [],
        heat_maps=heat,
        comparison=list(comparison_tables(found)) if found else [],
        models=models,
        models_left_out=len(rows) - len(models),
        usage=usage_text(total) if total.get("seconds") else None,
        costs=costs,
        failures=_failures(cells),
        machine=cells[0].run.record["machine"] if cells else None,
    )
    named = [(plot.name, plot) for plot in [*([top.plot] if top else []), *heat, *costs]]
    named += [(f"{part.name}-{plot.name}", plot) for part in models for plot in part.plots()]
    _save(named, path / "plots", plot_formats)
    return page


def _model_part(name: str, cells: Sequence[Searched], colours: Mapping[str, str]) -> ModelPart:
    best = leader(cells)
    assert best
    searches = [e for e in cells if e.run.cell.optimizer != DEFAULTS and e.best.params]
    return ModelPart(
        name,
        list(progress(searches, colours)) if searches else [],
        list(setting_plots.settings(searches)) if searches else [],
        list(setting_plots.movement(searches)) if searches else [],
        list(result_plots.losses(best)),
        list(result_plots.pareto_fronts(cells)),
        [marked(sample) for sample in best.run.result.samples] if best.run.result else [],
    )


def _state(cells: Sequence[Searched], finished: int, planned: int) -> str:
    states = Counter(trial.state for each in cells for trial in each.trials)
    trials = (
        f"{states[TrialState.COMPLETE]:,} trials complete, {states[TrialState.PRUNED]:,} stopped "
        f"early, {states[TrialState.FAIL]:,} failed."
    )
    done = f"{finished} of {planned} cells finished. " * (planned > 1)
    return "Unfinished. " * (finished < planned) + done + trials


def _failures(cells: Sequence[Searched]) -> Table:
    places = defaultdict(list)
    for each in cells:
        for trial in each.trials:
            if trial.state == TrialState.FAIL:
                cause = trial.user_attrs.get("cause", "ended from elsewhere")
                places[cause].append(f"{each.run.cell.name}, trial {trial.number}")
    causes = sorted(places, key=lambda cause: -len(places[cause]))[:_MOST_CAUSES]
    title = f"The commonest {len(causes)} of {len(places)} cause(s)"
    rows = [[cause, len(places[cause]), places[cause][0]] for cause in causes]
    return Table(title, ["Cause", "Trials", "First in"], rows)


def _save(plots: Sequence[tuple[str, Plot]], folder: Path, formats: Sequence[str]) -> None:
    used: Counter[str] = Counter()
    for name, plot in plots:
        stem = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[-100:]
        used[stem] += 1
        stem += f"-{used[stem]}" * (used[stem] > 1)
        for kind in formats:
            with atomic(folder / f"{stem}.{kind}") as partial:
                plot.figure.savefig(partial, format=kind)

"""What the report's plots share. Each is one small panel, so that a phone can show it whole."""

import textwrap
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmsum.experiments.presentation.tables import printable

ACCENT, MUTED = "#1f66b0", "#9aa3b2"
_WIDTH, _HEIGHT = 3.3, 2.5
_MOST_VECTOR_POINTS = 200


class Plot(NamedTuple):
    name: str
    """For its file."""
    caption: str
    figure: Figure


def label(text: Any, width: int = 22) -> str:
    return textwrap.fill(printable(str(text)), width, max_lines=2, placeholder="…")


def panel(x: str = "", y: str = "", rows: int = 0, width: float = _WIDTH) -> tuple[Figure, Axes]:
    """With `rows`, it is as tall as so many labelled rows need."""
    figure = Figure((width, max(0.8 + 0.22 * rows, 1.8) if rows else _HEIGHT))
    axes = figure.subplots()
    axes.set(xlabel=label(x, 40), ylabel=label(y, 32))
    return figure, axes


def dots(axes: Axes, x: Any, y: Any, **style: Any) -> Any:
    """Thousands of points would make a vector image large and slow."""
    many = len(x) > _MOST_VECTOR_POINTS
    style.setdefault("s", 5 if many else 16)
    return axes.scatter(x, y, linewidths=0, rasterized=many, **style)


def name_rows(axes: Axes, names: Any) -> None:
    axes.set_yticks(range(len(names)), [label(name, 28) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)

"""HTML pages in one file each, which need no network and run no script."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure

from swarmsum.files import atomic

# Users' text may hold dollar signs, which aren't mathematics.
STYLE: Any = {
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "savefig.dpi": 150,
    "svg.hashsalt": "swarmsum",
}


def image_address(figure: Figure, kind: str = "svg") -> str:
    content = io.BytesIO()
    options: Any = {"metadata": {"Date": None}} if kind == "svg" else {"dpi": "figure"}
    with rc_context(STYLE):
        figure.savefig(content, format=kind, **options)
    media = "svg+xml" if kind == "svg" else kind
    return f"data:image/{media};base64,{base64.b64encode(content.getvalue()).decode()}"


def write_page(path: Path, template: str, **content: Any) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["image"] = image_address
    with atomic(path) as partial:
        partial.write_text(templates.get_template(template).render(content), "utf-8")

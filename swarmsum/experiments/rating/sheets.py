"""Spreadsheets for raters, in which nothing tells which system wrote a summary."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError
from swarmsum.experiments.presentation.tables import printable
from swarmsum.experiments.trained import Model
from swarmsum.files import atomic, digest, write_json

FORMAT, KEY = 1, "key.json"
REFERENCE = "reference"
SCALE = range(1, 6)
CRITERIA = {
    "adequacy": "How much of what matters in the source does it say, truthfully? 1 none, 5 all.",
    "fluency": "How well does it read? 1 can't be understood, 5 flawless.",
}
_WIDTHS = {"item": 18, "source": 90, "summary": 60} | dict.fromkeys(CRITERIA, 11)
_MOST_IN_A_CELL = 16_000
"""Excel's limit is 32,767, and some characters count twice."""
_TALLEST_ROW, _LINE_HEIGHT = 409, 15


def write_sheets(
    models: Mapping[str, Model],
    data: DataSpec,
    split: str | None,
    out: Path,
    examples: int,
    raters: int,
    seed: int,
) -> dict[str, Any]:
    """The references are rated as one more system. Each rater gets an order of their own."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists, and ratings in it would be lost; choose another --out")
    if REFERENCE in models:
        raise UserError(f"{REFERENCE!r} names the references; write that model as ./{REFERENCE}/")
    rng = random.Random(seed)
    readings = {name: model.examples_in(data, split) for name, model in models.items()}
    _, first = next(iter(readings.values()))
    if any([e.id for e in own] != [e.id for e in first] for _, own in readings.values()):
        raise UserError("these models would read different examples; choose columns by --section")
    rows = rng.sample(range(len(first)), min(examples, len(first)))
    outputs = {
        name: model.summarize_examples([readings[name][1][row] for row in rows])
        for name, model in models.items()
    }
    outputs[REFERENCE] = [first[row].references[0] for row in rows]
    pairs = [(place, system) for place in range(len(rows)) for system in outputs]
    rng.shuffle(pairs)
    batch = digest(outputs, seed)[:6]
    items = {f"item-{batch}-{number}": pair for number, pair in enumerate(pairs, 1)}
    # Raters see all that any of the models has read.
    sources = [
        "\n\n".join({t: 0 for _, own in readings.values() for t in own[row].sections.values() if t})
        for row in rows
    ]

    with atomic(out.resolve()) as partial:
        partial.mkdir()
        for rater in range(1, raters + 1):
            turn = rng.sample(range(len(rows)), len(rows))
            order = sorted(items, key=lambda item: (turn[items[item][0]], rng.random()))
            lines = [
                (item, sources[place], outputs[system][place])
                for item in order
                for place, system in [items[item]]
            ]
            _workbook(lines).save(partial / f"rater-{rater}.xlsx")
        key = {
            item: {"system": system, "row": rows[place], "id": first[rows[place]].id}
            for item, (place, system) in items.items()
        }
        write_json(partial / KEY, {"format": FORMAT, "systems": list(outputs), "items": key})
    return {"sheets": raters, "examples": len(rows), "items": len(items)}


def _workbook(lines: Sequence[Sequence[str]]) -> Workbook:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Ratings", "A2"
    for row, texts in enumerate([list(_WIDTHS), *lines], 1):
        for column, text in enumerate(texts, 1):
            shown = printable(text[:_MOST_IN_A_CELL]) + " […]" * (len(text) > _MOST_IN_A_CELL)
            cell = sheet.cell(row, column, shown)
            cell.data_type, cell.quotePrefix = "s", True  # So that =1+1 is no formula.
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(b=row == 1)
        wrapped = zip(texts, _WIDTHS.values(), strict=False)
        height = max(len(text) // width + text.count("\n") + 1 for text, width in wrapped)
        sheet.row_dimensions[row].height = min(_LINE_HEIGHT * height, _TALLEST_ROW)
    for letter, (name, width) in zip("ABCDE", _WIDTHS.items(), strict=True):
        sheet.column_dimensions[letter].width = width
        if name in CRITERIA:
            rule = DataValidation("whole", str(SCALE[0]), str(SCALE[-1]), prompt=CRITERIA[name])
            rule.showInputMessage = rule.showErrorMessage = True
            rule.add(f"{letter}2:{letter}{len(lines) + 1}")
            sheet.add_data_validation(rule)
    return book

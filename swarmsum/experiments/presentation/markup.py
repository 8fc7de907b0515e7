"""Tables as Markdown, in which users' text stays text."""

import re

from swarmsum.experiments.presentation.tables import Table


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def markdown(table: Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.cells()]
    rows = "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)
    return f"{markdown_text(table.title)}\n\n{rows}"

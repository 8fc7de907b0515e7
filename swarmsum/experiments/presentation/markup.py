"""Tables as Markdown and LaTeX, in which users' text stays text."""

from swarmsum.escaping import latex_text, markdown_text
from swarmsum.experiments.presentation.tables import Table


def markdown(table: Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.cells()]
    rows = "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)
    return f"{markdown_text(table.title)}\n\n{rows}"


def latex(table: Table) -> str:
    """It needs the booktabs package."""
    head, *body = (
        " & ".join(map(latex_text, row)) + r" \\" for row in [table.header, *table.cells()]
    )
    columns = "".join("l" if wordy else "r" for wordy in table.wordy_columns())
    start = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(table.title)}}}"]
    start += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule"]
    return "\n".join([*start, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"])

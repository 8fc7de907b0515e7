"""Tables as Markdown and LaTeX, in which users' text stays text."""

import re

from swarmsum.experiments.presentation.tables import Table


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def markdown(table: Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.cells()]
    rows = "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)
    return f"{markdown_text(table.title)}\n\n{rows}"


_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # After a row's end, these would be its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def latex(table: Table) -> str:
    """It needs the booktabs package."""
    head, *body = (
        " & ".join(map(latex_text, row)) + r" \\" for row in [table.header, *table.cells()]
    )
    columns = "".join("l" if wordy else "r" for wordy in table.wordy_columns())
    start = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(table.title)}}}"]
    start += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule"]
    return "\n".join([*start, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"])

"""A model's card, in Markdown."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swarmsum.escaping import markdown_text
from swarmsum.experiments.presentation.markup import markdown
from swarmsum.experiments.presentation.tables import Table, split_tables, usage_text

_LIMITS = """\
- It knows only its training data's language, subject and length of text.
- ROUGE counts shared words. It doesn't check that a summary is true or grammatical, so read some.
- Validation scores chose this model, and flatter it."""


def card(record: Mapping[str, Any]) -> str:
    config = record["config"]
    data, sections = Path(config["data"]["path"]).name, ", ".join(config["data"]["sections"])
    lines = [
        f"# {markdown_text(config['model'])} for {markdown_text(data)}",
        markdown_text(f"{record['origin']} It reads: {sections}."),
        "```sh\nswarmsum summarize . paper.txt\nswarmsum train config.yaml --out ../again\n```",
        "## Data",
        markdown(Table("", ["Split", "Content"], [*record["data"].items()])).strip(),
        "## Scores",
        *map(markdown, split_tables(record, config)),
    ]
    if front := record.get("front"):
        points = [[f"{value:g}" for value in each.values()] for each in front]
        lines.append(
            markdown(Table("The search's Pareto front, on validation data", [*front[0]], points))
        )
    if sample := record.get("sample"):
        texts = [[sample["summary"], sample["reference"]]]
        lines.append(
            markdown(Table("The first validation example", ["Summary", "Reference"], texts))
        )
    lines += ["## Cost", f"Making it took {usage_text(record['usage'])}."]
    notes = "".join(f"- {markdown_text(note)}\n" for note in record["notes"])
    return "\n\n".join([*lines, "## Limits", notes + _LIMITS]) + "\n"

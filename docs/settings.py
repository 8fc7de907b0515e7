"""Writes settings.md from the models' own declarations: python docs/settings.py"""

from pathlib import Path

from swarmsum.experiments.catalog import settings_of
from swarmsum.experiments.presentation.tables import setting_row
from swarmsum.experiments.registry import MODELS

PAGE = Path(__file__).with_suffix(".md")
HEAD = """# Settings

What a study's `space` can fix or search. `python docs/settings.py` writes this page from the code.
"""


def page() -> str:
    owners: dict[str, list[str]] = {}
    for model in MODELS:
        for name, setting in settings_of(model).items():
            row = f"| {' | '.join(setting_row(name, setting, quote='`'))} |"
            owners.setdefault(row, []).append(model)
    lines = [HEAD]
    for models in dict.fromkeys(map(tuple, owners.values())):
        lines += [f"## {', '.join(models)}", "", "| Setting | Default | Stage | Meaning |"]
        lines += ["| --- | --- | --- | --- |"]
        lines += [*(row for row, own in owners.items() if tuple(own) == models), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

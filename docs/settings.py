"""Writes settings.md from the models' own declarations: python docs/settings.py"""

import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from swarmsum.experiments.registry import MODELS, model_class

PAGE = Path(__file__).with_suffix(".md")
HEAD = """# Settings

What a study's `space` can fix or search. `python docs/settings.py` writes this page from the code.
"""


def choices_of(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in choices_of(inner)]


def page() -> str:
    owners: dict[str, list[str]] = {}
    for model in MODELS:
        settings = model_class(model).settings_class
        for name, field in settings.model_fields.items():
            choices = ", ".join(f"`{choice}`" for choice in choices_of(field.annotation))
            default = "All" if field.default == choices_of(field.annotation) != [] else None
            default = default or f"`{json.dumps(field.default)}`".replace('"', "")
            meaning = f"{field.description} Choices: {choices}." if choices else field.description
            row = f"| `{name}` | {default} | {settings.stage_of(name)} | {meaning} |"
            owners.setdefault(row, []).append(model)
    lines = [HEAD]
    for models in dict.fromkeys(map(tuple, owners.values())):
        lines += [f"## {', '.join(models)}", "", "| Setting | Default | Stage | Meaning |"]
        lines += ["| --- | --- | --- | --- |"]
        lines += [*(row for row, own in owners.items() if tuple(own) == models), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

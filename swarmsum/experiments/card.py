"""A model's card, in Markdown."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

COLUMNS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeLsum": "ROUGE-Lsum",
    "rouge-mean": "Mean",
    "words": "Words",
    "repeated-trigrams": "Repeats %",
}
_LIMITS = """\
- It knows only its training data's language, subject and length of text.
- ROUGE counts shared words. It doesn't check that a summary is true or grammatical, so read some.
- Validation scores chose this model, and flatter it."""


def rouge_method(rouge: Mapping[str, Any]) -> str:
    stemming = "with" if rouge["stemming"] else "without"
    return f"F1 {stemming} stemming, {rouge['tokenizer']} tokenizer"


def card(record: Mapping[str, Any]) -> str:
    config = record["config"]
    data, sections = Path(config["data"]["path"]).name, ", ".join(config["data"]["sections"])
    lines = [
        f"# {_text(config['model'])} for {_text(data)}",
        f"{_text(record['origin'])} It reads: {_text(sections)}.",
        "```sh\nswarmsum summarize . paper.txt\nswarmsum train config.yaml --out ../again\n```",
        "## Data",
        _table(["Split", "Content"], record["data"].items()),
    ]
    for split, systems in record["scores"].items():
        rows = ([name, *(f"{scores[c]:.2f}" for c in COLUMNS)] for name, scores in systems.items())
        lines += [f"## Scores on the {split} split", f"{rouge_method(config['rouge'])}."]
        lines.append(_table(["System", *COLUMNS.values()], rows))
    if front := record.get("front"):
        lines += ["## The search's Pareto front, on validation data"]
        lines.append(_table(front[0], ([f"{v:g}" for v in each.values()] for each in front)))
    if sample := record.get("sample"):
        lines.append("## The first validation example")
        lines.append(_table(["Summary", "Reference"], [[sample["summary"], sample["reference"]]]))
    notes = "".join(f"- {_text(note)}\n" for note in record["notes"])
    return "\n\n".join([*lines, "## Limits", notes + _LIMITS]) + "\n"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join(f"| {' | '.join(map(_text, line))} |" for line in lines)

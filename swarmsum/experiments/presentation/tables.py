"""Tables that the terminal, the cards and the pages all show."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

HEADINGS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeLsum": "ROUGE-Lsum",
    "rouge-mean": "Mean ROUGE",
    "meteor": "METEOR",
    "bleu": "BLEU",
    "bertscore": "BERTScore",
    "words": "Words",
    "repeated-trigrams": "Repeated trigrams %",
    "novel-unigrams": "Novel words %",
    "novel-bigrams": "Novel bigrams %",
    "novel-trigrams": "Novel trigrams %",
    "copied-sentences": "Sentences copied whole %",
    "unsupported-names": "Unsupported names %",
    "unsupported-numbers": "Unsupported numbers %",
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def cells(self) -> list[list[str]]:
        return [[cell_text(value) for value in row] for row in self.rows]

    def wordy_columns(self) -> list[bool]:
        """Which hold words, and so are aligned to the left."""
        columns = zip(*self.cells(), [""] * len(self.header), strict=True)
        return [any(cell[:1].isalpha() for cell in column) for column in columns]


def printable(text: str) -> str:
    """A terminal would obey an escape sequence in users' text, and XML can't hold one."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def settings_text(values: Mapping[str, Any]) -> str:
    """A subset is shown by its members, also if it comes as a switch for each."""
    gathered: dict[str, Any] = {}
    for name, value in values.items():
        subset, dot, member = name.partition(".")
        gathered[subset] = [*gathered.get(subset, []), *[member] * value] if dot else value
    return " ".join(f"{name}={_setting_text(value)}" for name, value in gathered.items())


def _setting_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def cell_text(value: Any) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def method_text(method: Mapping[str, Any], scores: Mapping[str, Any]) -> str:
    rouge = method["rouge"]
    stemming = "with" if rouge["stemming"] else "without"
    text = f"ROUGE F1 {stemming} stemming, {rouge['tokenizer']} tokenizer"
    if "bertscore" in scores:
        text += "; unrescaled BERTScore of {model}, layer {layer}".format(**method["bertscore"])
    return f"{text}; ± half the 95% interval"


def with_margin(scores: Mapping[str, Any], metric: str) -> str:
    low, high = scores["intervals"][metric]
    return f"{scores[metric]:.2f} ±{(high - low) / 2:.2f}"


def scores_table(title: str, systems: Mapping[str, Any], method: Mapping[str, Any]) -> Table:
    """Each system has its scores by name, and their `intervals`."""
    shared = [name for name in HEADINGS if all(name in each for each in systems.values())]
    rows = [[HEADINGS[m], *(with_margin(each, m) for each in systems.values())] for m in shared]
    return Table(
        f"{title}: {method_text(method, dict.fromkeys(shared))}", ["Metric", *systems], rows
    )


def split_tables(record: Mapping[str, Any], method: Mapping[str, Any]) -> Iterator[Table]:
    """Of a run's result or a model's record."""
    for split, systems in record["scores"].items():
        bounds = record["intervals"][split]
        joined = {name: scores | {"intervals": bounds[name]} for name, scores in systems.items()}
        yield scores_table(f"{split.capitalize()} split", joined, method)
    for split, systems in list(record.get("groups", {}).items())[-1:]:
        (own, *others), shown = systems, ("rouge1", "rouge2", "rougeLsum", "rouge-mean")
        rows = [
            [value, round(scores["examples"]), *(scores[metric] for metric in shown)]
            + [systems[name][value]["rouge-mean"] for name in others]
            for value, scores in systems[own].items()
        ]
        header = ["Group", "Examples", *map(HEADINGS.__getitem__, shown), *others]
        title = f"{split.capitalize()} split by group, beside the baselines' mean ROUGE"
        yield Table(title, header, rows)


def evaluation_tables(found: Mapping[str, Any]) -> Iterator[Table]:
    own = "model" if "baselines" in found else "predictions"
    rival = {"against": found["against"]} if "against" in found else {}
    systems = {own: found, **rival, **found.get("baselines", {})}
    title = f"{found.get('split', 'Predictions')}, {found['examples']} examples"
    yield scores_table(
        f"{title}, {found['distinct']:.0f}% distinct outputs", systems, found["method"]
    )
    if rival:
        rows = [
            [HEADINGS[name], test["difference"], test["low"], test["high"], f"{test['p']:.4f}"]
            for name, test in found["paired"].items()
        ]
        title = f"Paired test of the {own} against the other system, with 95% intervals"
        yield Table(title, ["Metric", "Difference", "Low", "High", "p"], rows)
    if "groups" in found:
        shown, others = ("rouge1", "rouge2", "rougeLsum", "rouge-mean"), [*systems][1:]
        rows = [
            [value, group["examples"], *(with_margin(group, metric) for metric in shown)]
            + [systems[name]["groups"][value]["rouge-mean"] for name in others]
            for value, group in found["groups"].items()
        ]
        header = ["Group", "Examples", *map(HEADINGS.__getitem__, shown), *others]
        yield Table("By group, beside the other systems' mean ROUGE", header, rows)


def inspection_tables(found: Mapping[str, Any]) -> Iterator[Table]:
    splits = found["splits"]

    def row(label: str, *keys: str) -> list[Any]:
        values = list(splits.values())
        for key in keys:
            values = [each and each.get(key) for each in values]
        return [label, *values]

    def leaks(label: str, exact: bool) -> list[Any]:
        kinds = [leak["split"] for leak in found["leaks"] if leak["exact"] == exact]
        return [label, *(None if name == "train" else kinds.count(name) for name in splits)]

    rows = [row("Examples", "examples"), row("Without a summary", "without_summary")]
    if "train" in splits and len(splits) > 1:
        rows += [leaks("Duplicates of training examples", True), leaks("Near-duplicates", False)]
    rows.append(row("Sampled for what follows", "sampled"))
    rows += [
        row(f"{HEADINGS[m]} in summaries", m) for m in HEADINGS if m.startswith(("novel", "unsup"))
    ]
    for size in next(iter(splits.values()))["coverage"]:
        label = f"Summary words among the {int(size):,} commonest of {next(iter(splits))}, %"
        rows.append(row(label, "coverage", size))
    title = f"{found['data']}: {found['examples']} examples"
    title += ", divided by seed" * found["seeded_splits"]
    title += "".join(f"; {count} more {cause}" for cause, count in found["left_out"].items())
    title += f". Source: {', '.join(found['sections'])}"
    title += f". Other columns: {', '.join(found['columns']) or 'none'}"
    yield Table(title, ["Count", *splits], rows)
    rows = [
        [f"{name}, {kind}", *map(round, values.values())]
        for name, split in splits.items()
        for kind, values in split["lengths"].items()
    ]
    yield Table("Lengths", ["Text", "Least", "5%", "Median", "95%", "Most"], rows)
    if baselines := found["baselines"]:
        title = f"Baselines on the {baselines['split']} split"
        yield scores_table(title, baselines["systems"], baselines["method"])


def setting_row(name: str, setting: Mapping[str, Any], quote: str = "") -> list[str]:
    """Its name, default, stage and meaning, with names and values between `quote`s."""
    default, choices = setting["default"], [f"{quote}{c}{quote}" for c in setting["choices"]]
    shown = f"{quote}{json.dumps(default)}{quote}".replace('"', "")
    meaning = setting["description"] + f" Choices: {', '.join(choices)}." * bool(choices)
    is_all = choices and default == setting["choices"]
    return [f"{quote}{name}{quote}", "All" if is_all else shown, setting["stage"], meaning]


def usage_text(usage: Mapping[str, float]) -> str:
    gpu = ""
    if "gpu_utilization" in usage:
        gpu = ", GPU {gpu_utilization:.0%} busy with at most {gpu_peak_memory_gb:.1f} GB"
    return (
        f"{usage['seconds'] / 60:.1f} worker-minutes, threads {usage['cpu_utilization']:.0%} busy, "
        f"at most {usage['peak_memory_gb']:.1f} GB a worker{gpu.format(**usage)}; an estimated "
        f"{usage['estimated_wh']:.3g} Wh and {usage['estimated_co2e_g']:.3g} g CO2e"
    )

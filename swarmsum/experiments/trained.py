"""A model's folder: writing one, and loading it for use."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from swarmsum.data.example import Example
from swarmsum.data.markup import Damaged, TooLong, source_text
from swarmsum.data.spec import DataSpec
from swarmsum.data.store import Split
from swarmsum.errors import UserError, unknown
from swarmsum.experiments.job import TRAINING_RECORD
from swarmsum.experiments.limits import cores
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.presentation.card import card
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.yaml_text import to_yaml
from swarmsum.files import atomic, read_versioned, write_json
from swarmsum.validation import validated

FORMAT = 1
_RECORD = "model.json"


class Model:
    """A trained summarizer."""

    def __init__(self, folder: Path, device: str, decoding: Mapping[str, Any]) -> None:
        if (folder / "run.json").exists():
            raise UserError(f"{folder} is a run; first: swarmsum export {folder} --to MODEL")
        self._record = read_versioned(folder / _RECORD, "model", FORMAT)
        for name in self._record["files"]:
            if not (folder / name).exists():
                raise UserError(f"{folder}: {name} is missing; copy or export the model again")
        config = self._record["config"]
        kind = model_class(config["model"])
        settings_class = kind.settings_class
        open_to_change = [n for n in config["space"] if settings_class.stage_of(n) == "decode"]
        for name in decoding.keys() - open_to_change:
            raise UserError(unknown("decoding setting", name, open_to_change))
        settings = validated(settings_class, config["space"] | dict(decoding))
        machine = Machine.choose(kind, device, min(config["threads"], cores()), "fp32")
        self._summarizer = kind(settings, machine.context(seed=config["seed"]))
        self._summarizer.load(folder)

    @property
    def settings(self) -> dict[str, Any]:
        return self._summarizer.settings.model_dump()

    def summarize(self, texts: Iterable[str]) -> list[str]:
        """One summary for each text, with one sentence a line. An empty text gets an empty one."""
        if isinstance(texts, str):
            raise UserError("pass a list of texts, as in summarize([text])")
        try:
            examples = [Example("", {"source": source_text(text)}) for text in texts]
        except (Damaged, TooLong) as error:
            raise UserError(f"a text to summarize {error}") from None
        return self.summarize_examples(examples)

    @property
    def sections(self) -> list[str]:
        """The columns that it was trained to read."""
        return self._record["config"]["data"]["sections"]

    @property
    def baselines(self) -> dict[str, dict[str, Any]]:
        """Their settings, which follow the model's where it has the same."""
        stored = self._record["baselines"].items()
        shared = {key: value for key, value in self.settings.items() if key != "sentences"}
        return {name: {key: shared.get(key, own[key]) for key in own} for name, own in stored}

    def examples_in(self, data: DataSpec, split: str | None) -> tuple[str, Split]:
        """A split with its name. Of its own undivided data, by default the held-out part."""
        dataset = self._summarizer.dataset(data, self.sections)
        trained_on = self._record["data"]["train"]
        is_whole = split is None and len(dataset.given) == 1
        if is_whole and dataset.splits["train"].fingerprint in trained_on:
            split = "test" if "test" in dataset.splits else "validation"
        return dataset.pick(split)

    def summarize_examples(self, examples: Sequence[Example]) -> list[str]:
        return self._summarizer.summarize(examples)

    @property
    def record(self) -> dict[str, Any]:
        """The content of the folder's model.json."""
        return self._record


def load(folder: str | os.PathLike[str], *, device: str = "auto", **decoding: Any) -> Model:
    """Loads what `export` or `train` wrote. `decoding` changes settings such as `beam_size`."""
    return Model(Path(folder), device, decoding)


def check_replaceable(folder: Path) -> None:
    """Only an empty folder, or a model with nothing added to it, may be written over."""
    ours = set()
    if (folder / _RECORD).is_file():
        ours = {*read_versioned(folder / _RECORD, "model", FORMAT)["files"]}
        ours |= {_RECORD, "config.yaml", "README.md"}
    if folder.exists() and not (folder.is_dir() and {f.name for f in folder.iterdir()} <= ours):
        raise UserError(f"{folder} exists and holds more than a model; choose another name")


def write_model(folder: Path, weights: Path, record: dict[str, Any]) -> None:
    """`record` holds `config`, a study with every value fixed, and what the card says."""
    check_replaceable(folder)
    with atomic(folder.resolve()) as partial:
        shutil.copytree(weights, partial, ignore=shutil.ignore_patterns(TRAINING_RECORD))
        files = sorted(file.name for file in partial.iterdir())
        write_json(partial / _RECORD, {"format": FORMAT, **record, "files": files})
        (partial / "config.yaml").write_text(to_yaml(record["config"]), "utf-8")
        (partial / "README.md").write_text(card(record), "utf-8")

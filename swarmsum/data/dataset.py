"""A data set, read once and kept: a second study on unchanged files reads nothing."""

import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from typing import Any

from swarmsum.data.groups import Regrouping, members
from swarmsum.data.holdout import cross_validated, divide
from swarmsum.data.leakage import Leak, find_leaks
from swarmsum.data.names import SPLITS, split_name
from swarmsum.data.origin import Origin
from swarmsum.data.reader import Losses, Reader
from swarmsum.data.spec import DataSpec
from swarmsum.data.store import Split, SplitWriter
from swarmsum.errors import UserError, some
from swarmsum.files import digest, remembered

# Raise this whenever the same files would give other examples.
_VERSION = 1
UNSPLIT = "all"
_DIVIDING = {"holdout", "fold", "train_on", "sample"}


class Dataset:
    def __init__(
        self, spec: DataSpec | str, preferred: Sequence[str] = (), summarized: bool = True
    ) -> None:
        """If `summarized`, examples without a summary are left out, as empty ones always are."""
        self.spec = DataSpec(path=spec) if isinstance(spec, str) else spec
        origin, reading = Origin(self.spec), self.spec.model_dump(exclude=_DIVIDING)
        name = digest(origin.stamp(), reading, list(preferred), summarized, _VERSION)
        found = remembered(
            "datasets", name, lambda: _read(origin, self.spec, preferred, summarized), _is_stored
        )
        self.given = _opened(found)
        """The splits that the data itself has, or all of it under UNSPLIT."""
        self.left_out: dict[str, int] = found["left_out"]
        self._has_ids: bool = found["has_ids"]
        for message in found["warnings"]:
            warnings.warn(message, stacklevel=2)

    @cached_property
    def splits(self) -> dict[str, Split]:
        """As a study uses them: what the data lacks is held out of its training examples."""

        def compute() -> dict[str, Any]:
            parts = self._divided()
            for name in parts.keys() - {"test"}:
                parts[name] = members(parts[name], name, self.spec.train_on)
            most = self.spec.sample.model_dump()
            return {"splits": {n: split.sample(most[n]).fingerprint for n, split in parts.items()}}

        given = {name: split.fingerprint for name, split in self.given.items()}
        name = digest(given, self.spec.model_dump(include=_DIVIDING), self._has_ids, _VERSION)
        return _opened(remembered("datasets", name, compute, _is_stored))

    def _divided(self) -> dict[str, Split]:
        given, rule = dict(self.given), self.spec.holdout
        if self.spec.fold:
            return cross_validated(Split.store(chain(*given.values())), rule, self.spec.fold)
        if len(given) > 1 and given.keys() != {"train", "test"}:
            return given
        whole = given.get("train") or next(iter(given.values()))
        parts = divide(whole, rule, self._has_ids, with_test=len(given) == 1)
        return parts | ({"test": given["test"]} if len(given) > 1 else {})

    def for_study(self, required: Sequence[str]) -> dict[str, Split]:
        """The splits, with a word on how they were made and on what leaks between them."""
        for name in required:
            self.pick(name)
        if not self.spec.fold and self.splits.keys() - self.given.keys() - {"train"}:
            sizes = ", ".join(f"{len(split)} {name}" for name, split in self.splits.items())
            warnings.warn(
                f"{self.spec.path} has no validation split, so data.holdout divided it: {sizes}",
                stacklevel=2,
            )
        for split in SPLITS:
            if leaks := [leak for leak in self.leaks if leak.split == split]:
                exact = sum(leak.exact for leak in leaks)
                pairs = some([f"{leak.id} is like {leak.train_id}" for leak in leaks])
                warnings.warn(
                    f"the {split} split has {exact} duplicate(s) and {len(leaks) - exact} "
                    f"near-duplicate(s) of training examples, which flatter its scores: {pairs}",
                    stacklevel=2,
                )
        return self.splits

    @cached_property
    def leaks(self) -> list[Leak]:
        held = {name: split for name, split in self.splits.items() if name != "train"}
        name = digest({name: split.fingerprint for name, split in self.splits.items()}, _VERSION)
        found = remembered("leaks", name, lambda: find_leaks(self.splits.get("train", ()), held))
        return [Leak(*each) for each in found]

    def pick(self, split: str | None) -> tuple[str, Split]:
        """A split with its name. By default the only one, or else the test split."""
        name = split_name(split or "test")
        if len(self.given) == 1 and (split is None or name in self.given.keys() - {"train"}):
            return next(iter(self.given.items()))
        if name not in self.splits:
            sizes = ", ".join(f"{len(each)} {known}" for known, each in self.splits.items())
            raise UserError(
                f"{self.spec.path}: no {name} split among its examples with a text ({sizes}); "
                f"choose another, add one, or name it with --set data.splits.{name}=NAME"
            )
        return name, self.splits[name]


def _opened(found: dict[str, Any]) -> dict[str, Split]:
    return {name: Split(fingerprint) for name, fingerprint in found["splits"].items()}


def _is_stored(found: dict[str, Any]) -> bool:
    return all(map(Split.exists, found["splits"].values()))


def _read(
    origin: Origin, spec: DataSpec, preferred: Sequence[str], summarized: bool
) -> dict[str, Any]:
    reader, losses, regrouping = Reader(spec, preferred), Losses(), Regrouping(spec.regroup)
    writers: dict[str, SplitWriter] = {}
    ids: Counter[tuple[str, str]] = Counter()
    unsplit: list[str] = []
    with origin.reporting() as messages, ExitStack() as stack:
        for part in origin.parts():
            for place, example, split, damage in reader.rows(part):
                if damage:
                    losses.add("left out as damaged", f"{place}: {damage}")
                elif not example.source:
                    losses.add("left out for an empty source", place)
                elif summarized and not example.references:
                    losses.add("left out for an empty summary", place)
                else:
                    split = split or UNSPLIT
                    if split not in writers:
                        writers[split] = stack.enter_context(SplitWriter())
                    writers[split].add(regrouping.applied(example))
                    ids[split, example.id] += 1
                    unsplit += [place] * (split == UNSPLIT)
        if not writers:
            raise UserError(_nothing(spec, reader, losses))
        regrouping.warn_of_unused()
        if len(writers) > 1 and UNSPLIT in writers:
            del writers[UNSPLIT]
            for place in unsplit:
                losses.add("left out for being in no split", place)
        splits = {name: writers[name].finish() for name in [*SPLITS, UNSPLIT] if name in writers}
        if repeated := [name for (_, name), count in ids.items() if count > 1]:
            warnings.warn(
                f"{len(repeated)} id(s) occur twice in a split: {some(repeated)}", stacklevel=2
            )
    return {
        "splits": {name: split.fingerprint for name, split in splits.items()},
        "has_ids": reader.has_ids,
        "left_out": losses.counts(),
        "warnings": [*messages, *map(origin.shown, losses.messages())],
    }


def _nothing(spec: DataSpec, reader: Reader, losses: Losses) -> str:
    if "left out for an empty summary" in losses.counts():
        return (
            f"{spec.path}: no example has a summary ({reader.columns}); name their column with "
            "--set data.columns.summary=NAME. Without summaries, data can only be summarized"
        )
    return "; ".join([f"{spec.path}: there are no examples", *losses.messages()])

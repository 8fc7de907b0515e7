"""What people call columns and splits."""

import re

from swarmsum.data.spec import SplitNames
from swarmsum.errors import UserError, unknown

SOURCES = frozenset(
    "source sources src article articles document documents text body input dialogue story "
    "article_text full_text source_text input_text".split()
)
SUMMARIES = frozenset(
    "summary summaries highlights highlight target targets tgt tldr summary_text target_text "
    "reference references ref".split()
)
ABSTRACTS = frozenset(["abstract", "abstracts", "abstract_text"])
"""The source beside a summary, and the summary beside a source."""
PREDICTIONS = frozenset("prediction predictions decoded hypothesis candidate".split())
IDS = ("id", "article_id", "paper_id", "doc_id", "uid", "guid", "filename", "file_name")
COLUMNS = SOURCES | SUMMARIES | ABSTRACTS | PREDICTIONS | {*IDS, "split"}

SPLITS = {
    "train": ("train", "training"),
    "validation": ("val", "valid", "validation", "dev", "development"),
    "test": ("test", "testing"),
}


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.lower())


def split_name(name: str) -> str:
    if split := SplitNamer(SplitNames()).exactly(name):
        return split
    raise UserError(unknown("split", name, SPLITS))


class SplitNamer:
    def __init__(self, given: SplitNames) -> None:
        own = {name.strip().lower(): split for split, name in given.model_dump().items() if name}
        usual = {
            name: split
            for split, names in SPLITS.items()
            for name in names
            if not getattr(given, split)
        }
        self._own, self._splits = own, usual | own

    def exactly(self, name: str) -> str | None:
        return self._splits.get(name.strip().lower())

    def within(self, name: str) -> str | None:
        """Of a name such as `cnndm_sample.train.0.json`."""
        words = f" {' '.join(name_words(name))} "
        for known in self._own, self._splits:
            found = {known[each] for each in known if f" {' '.join(name_words(each))} " in words}
            if found:
                return found.pop() if len(found) == 1 else None
        return None

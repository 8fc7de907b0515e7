"""ACLSum (Takeshita et al., 2024), from its authors' package."""

from collections.abc import Iterator
from typing import Any

from swarmsum.data.records import Record
from swarmsum.data.text import tidy_spacing

NAME = "aclsum"
SECTIONS = ("abstract", "introduction", "conclusion")
_ASPECTS = ("challenge", "approach", "outcome")


def read_aclsum(split: str) -> Iterator[Record]:
    from aclsum import ACLSum

    their_name: Any = "val" if split == "validation" else split
    for paper in ACLSum(their_name):
        # Its sources are tokenized and its summaries aren't.
        sections = {
            name: "\n\n".join(map(tidy_spacing, paper.sentences[name])) for name in SECTIONS
        }
        summary = "\n".join(paper.summaries[aspect] for aspect in _ASPECTS)
        row = {"id": paper.id, "title": paper.title, **sections, "summary": summary}
        yield Record(f"{NAME}, paper {paper.id}", row)

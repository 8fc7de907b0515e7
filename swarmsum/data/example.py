"""The unit of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Example:
    id: str
    sections: Mapping[str, str]
    """The raw texts to summarize, by name, in reading order."""
    references: tuple[str, ...] = ()
    """Alternative summaries, each with one sentence a line."""
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return "\n\n".join(text for text in self.sections.values() if text)

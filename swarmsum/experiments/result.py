"""What a finished run found."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from swarmsum.files import write_json

Scores = dict[str, float]


class Finalist(BaseModel):
    trial: int
    search_value: float
    """The first objective as the search saw it: flattered, since the trial was picked for it."""
    values: list[float]
    """The same on all validation data, after retraining on each fresh seed that didn't fail."""


class Sample(BaseModel):
    id: str
    source: str
    summary: str
    reference: str


class Result(BaseModel):
    model: str
    objective: str
    trial: int
    """The winner's number."""
    settings: dict[str, Any]
    seed: int
    """Of the winner's weights."""
    weights: str
    finalists: list[Finalist]
    scores: dict[str, dict[str, Scores]]
    """By split, then by system: `winner` and the baselines."""
    intervals: dict[str, dict[str, dict[str, list[float]]]]
    """The same, with each score's 95% bootstrap interval over examples."""
    groups: dict[str, dict[str, dict[str, Scores]]]
    """The same, for each value of the study's `by` column."""
    usage: dict[str, float]
    """The workers' time, memory and utilization, and estimates of energy and carbon."""
    test_scorings: int
    """How many of this run's winners, under every budget so far, were scored on test data."""
    samples: list[Sample]
    """The first validation examples, not chosen ones."""
    notes: list[str]
    """Where the run fell short of its plan."""
    budget: dict[str, Any]
    seconds: float

    @property
    def sample(self) -> Sample:
        return self.samples[0]

    def save(self, path: Path) -> None:
        write_json(path, self.model_dump())

    @classmethod
    def current(cls, path: Path, budget: dict[str, Any]) -> "Result | None":
        """The stored result, unless the budget has been raised since."""
        result = cls.model_validate_json(path.read_bytes()) if path.exists() else None
        return result if result and result.budget == budget else None

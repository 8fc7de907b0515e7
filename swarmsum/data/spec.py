"""A study's `data` section: where the examples are, and how to read them."""

from collections import Counter
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from swarmsum.errors import UserError
from swarmsum.validation import Section

MAX_FOLDS = 100


class Columns(Section):
    """Where the usual names don't do."""

    source: str | None = None
    summary: str | None = None
    id: str | None = None
    split: str | None = None


class SplitNames(Section):
    """What the data's files, folders, sheets or split column call each split."""

    train: str | None = None
    validation: str | None = None
    test: str | None = None


class Holdout(Section):
    """How data without splits is divided."""

    validation: float = Field(default=0.1, gt=0, lt=1)
    test: float = Field(default=0.1, ge=0, lt=1)
    seed: int = Field(default=0, ge=0)
    group: str | None = None
    """A column. Examples with the same value stay together."""
    date: str | None = None
    """A column. The latest examples are the test split."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.validation + self.test >= 1:
            raise UserError("validation and test leave nothing to train on; lower them")
        if self.group and self.date:
            raise UserError("choose either group or date")
        return self


class SampleSizes(Section):
    """The most examples of each split. Every study gets the same random part."""

    train: int | None = Field(default=None, ge=1)
    validation: int | None = Field(default=None, ge=1)
    test: int | None = Field(default=None, ge=1)


class Fold(Section):
    """One round of cross-validation over all of the data."""

    number: int = Field(ge=1)
    of: int = Field(ge=2, le=MAX_FOLDS)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.number > self.of:
            raise UserError(f"there is no fold {self.number} of {self.of}")
        return self


class DataSpec(Section):
    path: str = Field(min_length=1)
    sections: list[str] = []
    columns: Columns = Columns()
    summary_lists: Literal["sentences", "references"] | None = None
    splits: SplitNames = SplitNames()
    holdout: Holdout = Holdout()
    sample: SampleSizes = SampleSizes()
    fold: Fold | None = None
    train_on: dict[str, str | int] = {}
    """Columns, and the value that training and validation examples must have in each."""
    regroup: dict[str, dict[str, list[str | int]]] = {}
    """For a column: new values, each with the old ones that it replaces."""

    @field_validator("sections")
    @classmethod
    def _in_lower_case(cls, names: list[str]) -> list[str]:
        return [name.strip().lower() for name in names]

    @field_validator("regroup")
    @classmethod
    def _each_value_once(cls, columns: dict[str, Any]) -> dict[str, Any]:
        for column, groups in columns.items():
            counts = Counter(str(value) for values in groups.values() for value in values)
            for value in (value for value, count in counts.items() if count > 1):
                raise UserError(f"{column}: {value!r} is listed twice; put it in one group")
        return {column.strip().lower(): groups for column, groups in columns.items()}

    def named_columns(self) -> set[str]:
        names = [*self.columns.model_dump().values(), *self.sections]
        return {name.strip().lower() for name in names if name}

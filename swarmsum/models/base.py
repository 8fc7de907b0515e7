"""What a summarizer is: settings, a default search space, and fit, summarize, save and load."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.data.spec import DataSpec
from swarmsum.data.store import Split
from swarmsum.validation import Section

Stage = Literal["prepare", "train", "decode"]
Precision = Literal["fp32", "bf16"]
Verdict = Literal["continue", "stop"]


def setting(default: Any, stage: Stage, description: str, **bounds: Any) -> Any:
    """Declares a setting. Trials that differ only in `decode` settings share trained weights."""
    return Field(default, description=description, json_schema_extra={"stage": stage}, **bounds)


class Settings(Section):
    @classmethod
    def stage_of(cls, name: str) -> Stage:
        extra: Any = cls.model_fields[name].json_schema_extra
        return extra["stage"] if extra else "train"

    @classmethod
    def before_decoding(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values on which the trained weights depend."""
        return {name: value for name, value in values.items() if cls.stage_of(name) != "decode"}

    def check(self, profile: Profile) -> None:
        """Raises UserError, before anything runs, if these values can't work with this data."""


@dataclass(frozen=True)
class Setup:
    """What a model's defaults and default space may depend on."""

    profile: Profile
    given: Mapping[str, Any]
    """The settings that the study fixes."""
    gpu: bool
    data: str = ""
    """The study's `data.path`."""


@dataclass(frozen=True)
class Context:
    """All that training may know of where it runs."""

    device: str = "cpu"
    threads: int = 1
    precision: Precision = "fp32"
    seed: int = 0
    report: Callable[[float, Mapping[str, float]], Verdict] = lambda fraction, scores: "continue"
    """Call it often, with the share of training done and any losses; return if it says "stop".
    It may call `summarize` to score the model as it stands."""
    offer_checkpoint: Callable[[Callable[[Path], None]], None] = lambda write: None
    """Optional: call it often in `fit`, with a function that writes the training's state into an
    empty folder. That function is called only when a checkpoint is due."""
    checkpoint: Path | None = None
    """The last such folder, if this training was interrupted before."""
    pulse: Callable[[], None] = lambda: None
    """Call it during long work without reports, which would be taken for a hang."""


class Diverged(ArithmeticError):
    """Training produced numbers that are no longer finite."""


SettingsT = TypeVar("SettingsT", bound=Settings)


class Summarizer(ABC, Generic[SettingsT]):
    settings_class: ClassVar[Any]
    """A subclass of Settings."""
    uses_device: ClassVar[bool] = False
    """Whether it computes on the context's device, in its precision."""
    baselines: ClassVar[tuple[str, ...]] = ("lead", "last", "oracle")
    """The models that its scores stand beside."""

    def __init__(self, settings: SettingsT, context: Context) -> None:
        self.settings = settings
        self.context = context

    @classmethod
    def dataset(cls, spec: DataSpec, sections: Sequence[str] = ()) -> Dataset:
        """The examples that a study's `data` stands for. `sections` are preferred as the source."""
        return Dataset(spec, sections)

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        """Defaults that follow the data. They replace the settings class's own."""
        return {}

    @classmethod
    @abstractmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        """What a study searches unless told otherwise, in the study file's form."""

    @classmethod
    def constraints(cls) -> list[str]:
        """Comparisons between settings that every trial must satisfy."""
        return []

    @classmethod
    def warm_up(cls) -> None:
        """Optional: loads what the first training would wait for."""

    @abstractmethod
    def fit(self, train: Split) -> None: ...

    @abstractmethod
    def summarize(self, examples: Sequence[Example]) -> list[str]:
        """One summary for each example, with one sentence a line."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes what `fit` learned into an existing folder, without pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Takes the place of `fit`, from what `save` wrote."""

    def validation_loss(self, examples: Split, progress: float) -> float | None:
        """Optional, for the report: the training loss on other examples, while `fit` reports."""
        return None

    def parameter_count(self) -> int:
        return 0

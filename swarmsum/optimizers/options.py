"""An optimizer's own settings, checked when it is created."""

from dataclasses import dataclass, field, fields
from typing import Any

from swarmsum.errors import UserError
from swarmsum.space import is_number


def bounded(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"bounds": (low, high)})


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if option.type is bool and not isinstance(value, bool):
                raise UserError(f"{option.name} must be true or false, not {value!r}")
            if "bounds" in option.metadata:
                low, high = option.metadata["bounds"]
                whole = option.type is int
                fits = is_number(value) and (isinstance(value, int) or not whole)
                if not fits or not low <= value <= high:
                    kind = "a whole number" if whole else "a number"
                    raise UserError(
                        f"{option.name} must be {kind} from {low} to {high}, not {value!r}"
                    )

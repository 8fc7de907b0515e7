"""Strict sections of a user's file, and their complaints as one line each."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from swarmsum.errors import UserError, unknown

ModelT = TypeVar("ModelT", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def validated(
    kind: type[ModelT], content: Mapping[str, Any], prefix: str = "", elsewhere: Sequence[str] = ()
) -> ModelT:
    """Raises one problem, as one line. An unknown key comes first: it explains a missing one.

    `elsewhere` are top-level keys that the caller reads, and that a misspelling may have meant.
    """
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [str(part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        owner: Any = kind
        for part in path[:-1]:
            owner = owner.model_fields[part].annotation
            owner = next(iter(get_args(owner)), owner)  # An optional section.
        known = [*owner.model_fields, *(elsewhere if owner is kind else ())]
        message = unknown("key", path.pop(), known)
    elif problem["type"] == "missing":
        message = "this key is required; add it"
    elif problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    else:
        wanted = (
            "should be `key: value` pairs" if problem["type"] == "model_type" else problem["msg"]
        )
        message = f"{wanted.removeprefix('Input ')}, not {problem['input']!r:.80}"
    place = ".".join(filter(None, [prefix, *path]))
    raise UserError(f"{place}: {message}" if place else message)

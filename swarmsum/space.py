"""Search spaces: dimensions, conditions, constraints and subsets."""

from __future__ import annotations

import ast
import graphlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from swarmsum.errors import UserError, unknown


@dataclass(frozen=True)
class _Conditional:
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict, kw_only=True)
    """The dimension exists only while each named setting has one of the listed values."""


@dataclass(frozen=True)
class Range(_Conditional):
    """Numbers from low to high, both included. Whole numbers only, if `integer`."""

    low: float
    high: float
    log: bool = False
    step: float | None = None
    integer: bool = False

    def __post_init__(self) -> None:
        numbers = [self.low, self.high, *([] if self.step is None else [self.step])]
        if not all(is_number(number) for number in numbers):
            raise UserError("low, high and step must be finite numbers")
        if not isinstance(self.log, bool) or not isinstance(self.integer, bool):
            raise UserError("log and integer must be true or false")
        if self.integer and any(number % 1 for number in numbers):
            raise UserError("low, high and step must be whole numbers here")
        if self.low > self.high:
            raise UserError(f"low ({self.low}) is above high ({self.high}); swap them")
        if self.log and (self.low <= 0 or self.step is not None):
            raise UserError("a log scale needs a low above zero, and takes no step")
        if self.step is not None and self.step <= 0:
            raise UserError("step must be above zero")

    def nearest(self, value: Any) -> float:
        value = min(max(value, self.low), self.high) if is_number(value) else self.low
        step = self.step or (1 if self.integer else None)
        if step:
            last = math.floor((self.high - self.low) / step + 1e-9)
            value = round(self.low + min(round((value - self.low) / step), last) * step, 12)
        return round(value) if self.integer else float(value)


@dataclass(frozen=True)
class Choice(_Conditional):
    """One of the listed values. Numbers are searched in order of size."""

    choices: tuple[Any, ...]

    def __post_init__(self) -> None:
        if not self.choices or len({repr(choice) for choice in self.choices}) < len(self.choices):
            raise UserError("list at least one choice, and none twice")
        if not all(c is None or isinstance(c, str | int | float) for c in self.choices):
            raise UserError("a choice is a number, a word, true, false or null")

    def nearest(self, value: Any) -> Any:
        if value in self.choices:
            return value
        if is_number(value) and all(map(is_number, self.choices)):
            return min(self.choices, key=lambda choice: abs(choice - value))
        return self.choices[0]


@dataclass(frozen=True)
class Subset(_Conditional):
    """Any selection of the named features whose size is within the bounds."""

    subset: tuple[str, ...]
    min_size: int = 0
    max_size: int | None = None

    def __post_init__(self) -> None:
        names = self.subset
        if not names or not all(isinstance(n, str) for n in names) or len(set(names)) < len(names):
            raise UserError("a subset lists at least one feature by name, and none twice")
        sizes = self.min_size, self.largest
        if any(type(size) is not int for size in sizes) or not 0 <= sizes[0] <= sizes[1]:
            raise UserError("min_size and max_size are whole numbers, with min_size the smaller")
        if self.min_size > len(names):
            raise UserError(f"min_size is {self.min_size}, but there are {len(names)} features")

    @property
    def largest(self) -> int:
        return len(self.subset) if self.max_size is None else self.max_size

    def switches(self, name: str) -> dict[str, str]:
        """The on-or-off parameter that stands for each feature in a trial."""
        return {feature: f"{name}.{feature}" for feature in self.subset}

    def nearest(self, value: Any) -> list[str]:
        chosen = [feature for feature in self.subset if feature in (value or ())][: self.largest]
        spare = [feature for feature in self.subset if feature not in chosen]
        chosen += spare[: max(0, self.min_size - len(chosen))]
        return [feature for feature in self.subset if feature in chosen]


Dimension = Range | Choice | Subset


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def parse_dimension(spec: Any, integer: bool | None = None) -> Dimension:
    """Reads a list or mapping in the study file's form.

    `integer` says whether a range holds whole numbers; if None, its bounds' types decide.
    """
    options = dict(spec) if isinstance(spec, Mapping) else {"choices": spec}
    kind = Choice if "choices" in options else Subset if "subset" in options else Range
    known = [entry.name for entry in fields(kind)]
    for key in options.keys() - known:
        raise UserError(unknown("key", key, known))
    for key in options.keys() & {"choices", "subset"}:
        if not isinstance(options[key], list | tuple):
            raise UserError(f"{key} must be a list")
        options[key] = tuple(options[key])
    when = options.get("when", {})
    if not isinstance(when, Mapping):
        raise UserError("write a condition as when: {setting: value}")
    options["when"] = {
        name: tuple(values) if isinstance(values, list | tuple) else (values,)
        for name, values in when.items()
    }
    if kind is Range:
        if not options.keys() >= {"low", "high"}:
            raise UserError("a range needs both low and high")
        if integer is None:
            integer = all(isinstance(options.get(key, 0), int) for key in ("low", "high", "step"))
        options.setdefault("integer", integer)
    return kind(**options)


class Constraint:
    """A comparison that every trial satisfies, such as `width % heads == 0`."""

    _MAX_LENGTH = 500
    # No calls, attributes, powers or shifts: a study file can't run code or build huge numbers.
    _ALLOWED = (
        *(ast.Expression, ast.Name, ast.Load, ast.Constant, ast.Compare, ast.BoolOp, ast.BinOp),
        *(ast.UnaryOp, ast.And, ast.Or, ast.Not, ast.USub, ast.Add, ast.Sub, ast.Mult, ast.Div),
        *(ast.FloorDiv, ast.Mod, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    )

    def __init__(self, text: str) -> None:
        self.text = text
        problem = UserError(
            f"can't read the constraint {text[:80]!r}: compare settings and numbers with "
            f"+ - * / // % == != < <= > >= and or not, in at most {self._MAX_LENGTH} characters"
        )
        try:
            self._tree = ast.parse(text.strip()[: self._MAX_LENGTH], mode="eval")
        except (SyntaxError, ValueError):
            raise problem from None
        nodes = list(ast.walk(self._tree))
        if len(text) > self._MAX_LENGTH or not all(isinstance(n, self._ALLOWED) for n in nodes):
            raise problem
        self.names = sorted({node.id for node in nodes if isinstance(node, ast.Name)})
        self._in_arithmetic = [
            part
            for node in nodes
            if isinstance(node, ast.BinOp)
            for part in ast.walk(node)
            if isinstance(part, ast.Name | ast.Constant)
        ]
        self._code = compile(self._tree, "<constraint>", "eval")

    def __reduce__(self) -> tuple[type[Constraint], tuple[str]]:
        return Constraint, (self.text,)

    def holds(self, values: Mapping[str, Any]) -> bool:
        """True also when the constraint names a setting that its condition has switched off."""
        if any(name not in values for name in self.names):
            return True
        try:
            for part in self._in_arithmetic:
                operand = values[part.id] if isinstance(part, ast.Name) else part.value
                if not isinstance(operand, int | float):
                    raise TypeError(f"{operand!r} is not a number")
            return bool(eval(self._code, {"__builtins__": {}}, values))
        except ZeroDivisionError:
            return False
        except TypeError as error:
            raise UserError(f"the constraint {self.text!r} can't be computed: {error}") from None


class Space:
    """Named dimensions, parents before the dimensions that depend on them, and fixed values."""

    def __init__(
        self,
        dimensions: Mapping[str, Dimension],
        fixed: Mapping[str, Any] | None = None,
        constraints: Iterable[str] = (),
    ) -> None:
        self.fixed = dict(fixed or {})
        self.constraints = [Constraint(text) for text in constraints]
        known = [*dimensions, *self.fixed]
        for constraint in self.constraints:
            for name in set(constraint.names) - set(known):
                raise UserError(
                    f"constraint {constraint.text!r}: {unknown('setting', name, known)}"
                )
            if not constraint.holds(self.fixed):
                raise UserError(f"the fixed values break the constraint {constraint.text!r}")
        for name, dimension in dimensions.items():
            for parent, wanted in dimension.when.items():
                if parent not in known:
                    raise UserError(f"{name}.when: {unknown('setting', parent, known)}")
                options = dimensions.get(parent)
                if isinstance(options, Subset):
                    raise UserError(f"{name}.when: a condition can't name a subset")
                if options and all(options.nearest(value) != value for value in wanted):
                    raise UserError(f"{name}.when: {parent} is never {wanted[0]!r}")
        parents = {name: dimension.when for name, dimension in dimensions.items()}
        try:
            order = list(graphlib.TopologicalSorter(parents).static_order())
        except graphlib.CycleError as error:
            raise UserError(f"conditions form a circle: {' -> '.join(error.args[1])}") from None
        self.dimensions = {name: dimensions[name] for name in order if name in dimensions}

    def is_active(self, name: str, values: Mapping[str, Any]) -> bool:
        return all(
            parent in values and values[parent] in wanted
            for parent, wanted in self.dimensions[name].when.items()
        )

    def without_unreachable(self) -> Space:
        """This space without the dimensions that a fixed value switches off for good."""
        kept: dict[str, Dimension] = {}
        for name, dimension in self.dimensions.items():
            if all(
                parent in kept or self.fixed.get(parent, ...) in wanted
                for parent, wanted in dimension.when.items()
            ):
                kept[name] = dimension
        known = kept.keys() | self.fixed.keys()
        return Space(kept, self.fixed, [c.text for c in self.constraints if known >= {*c.names}])

    def allows(self, values: Mapping[str, Any]) -> bool:
        return all(constraint.holds({**self.fixed, **values}) for constraint in self.constraints)

    def nearest(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Each active dimension's closest legal value. Constraints aren't considered."""
        found: dict[str, Any] = {}
        for name, dimension in self.dimensions.items():
            if self.is_active(name, self.fixed | found):
                found[name] = dimension.nearest(values.get(name))
        return found

    def flatten(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The trial parameters that stand for these values: a subset becomes its switches."""
        params: dict[str, Any] = {}
        for name, value in values.items():
            dimension = self.dimensions[name]
            if isinstance(dimension, Subset):
                params |= {on: feature in value for feature, on in dimension.switches(name).items()}
            else:
                params[name] = value
        return params

"""A model's default space with a study's changes, checked against the model's settings."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from swarmsum.data.profile import Profile
from swarmsum.errors import UserError, placed, unknown
from swarmsum.experiments.study import NO_SEARCH, Study
from swarmsum.models.base import Settings, Setup, Summarizer
from swarmsum.space import Choice, Dimension, Range, Space, is_number, parse_dimension
from swarmsum.validation import validated


class SearchSpace:
    def __init__(
        self, study: Study, model: type[Summarizer[Any]], profile: Profile, gpu: bool
    ) -> None:
        self._profile = profile
        self.settings_class = kind = model.settings_class
        for name in study.space.keys() - kind.model_fields.keys():
            raise UserError(f"space: {unknown(f'{study.model} setting', name, kind.model_fields)}")
        given = {
            name: _typed(kind, name, spec)
            for name, spec in study.space.items()
            if not _is_dimension(kind, name, spec)
        }
        given = validated(kind, given, "space").model_dump(include=set(given))
        setup = Setup(profile, given, gpu, study.data.path)
        self.defaults = self._checked(model.defaults(setup) | given)
        specs = model.default_space(setup) | study.space
        dimensions = {
            name: self._dimension(name, spec)
            for name, spec in specs.items()
            if _is_dimension(kind, name, spec)
        }
        fixed = {name: value for name, value in self.defaults.items() if name not in dimensions}
        space = Space(dimensions, fixed, [*model.constraints(), *study.constraints])
        self.space = space.without_unreachable()
        if study.optimizer.name == NO_SEARCH:
            self.defaults = self.unsearched()
            self.space = Space({}, self.defaults)

    def unsearched(self) -> dict[str, Any]:
        """Every setting at its default, or as near as the space allows."""
        values = self.space.nearest(self.defaults)
        if not self.space.allows(values):
            raise UserError("the defaults break a constraint; fix the settings that it names")
        return self.settings(values)

    def settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting of the model, given a trial's values."""
        return self.defaults | dict(values)

    def first_values(self) -> dict[str, Any]:
        """The defaults, moved into the space. Those that would break a constraint stay open."""
        values = self.space.nearest(self.defaults)
        if self.space.allows(values):
            return values
        constrained = {name for constraint in self.space.constraints for name in constraint.names}
        return {name: value for name, value in values.items() if name not in constrained}

    def values_for(self, settings: Mapping[str, Any]) -> dict[str, Any] | None:
        """The trial values that give exactly these settings, if the space has any."""
        values = self.space.nearest(settings)
        return values if self.settings(values) == settings and self.space.allows(values) else None

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        settings = validated(self.settings_class, values, "space")
        settings.check(self._profile)
        return settings.model_dump()

    def _dimension(self, name: str, spec: Any) -> Dimension:
        kind = self.settings_class
        with placed(f"space.{name}"):
            dimension = parse_dimension(_typed(kind, name, spec), integer=_is_integer(kind, name))
        extremes: Sequence[Any]
        if isinstance(dimension, Range):
            extremes = dimension.nearest(dimension.low), dimension.nearest(dimension.high)
        else:
            extremes = dimension.choices if isinstance(dimension, Choice) else [[*dimension.subset]]
        for value in extremes:
            self._checked(self.defaults | {name: value})
        return dimension


def _is_dimension(kind: type[Settings], name: str, spec: Any) -> bool:
    holds_list = get_origin(kind.model_fields[name].annotation) is list
    return isinstance(spec, Mapping) or (isinstance(spec, list) and not holds_list)


def _is_integer(kind: type[Settings], name: str) -> bool:
    annotation = kind.model_fields[name].annotation
    return int in (annotation, *get_args(annotation))


def _typed(kind: type[Settings], name: str, spec: Any) -> Any:
    """Lets `5e4` stand for 50000 where a whole number is wanted."""
    if isinstance(spec, list):
        return [_typed(kind, name, each) for each in spec]
    return int(spec) if is_number(spec) and not spec % 1 and _is_integer(kind, name) else spec

"""A study with its data read and its space resolved: all that is checked before anything runs."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from swarmsum.data.groups import groups_of
from swarmsum.data.profile import Profile
from swarmsum.data.store import Split
from swarmsum.errors import UserError, placed
from swarmsum.experiments.job import Job
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.search_space import SearchSpace
from swarmsum.experiments.study import NO_SEARCH, Budget, Study
from swarmsum.files import digest, file_digest
from swarmsum.metrics.overlap import warn_of_lost_text
from swarmsum.metrics.scoring import OF_SOURCES, Scoring
from swarmsum.optimizers.registry import create, takes_several_objectives
from swarmsum.optimizers.sampler import SeededSampler

DEFAULT_TRIALS = 24
_WATCHED_EXAMPLES = 100


@lru_cache(maxsize=128)
def _profile(fingerprint: str) -> Profile:
    """A grid's cells share it."""
    return Profile.of(Split(fingerprint))


class Plan:
    def __init__(
        self, study: Study, origin: str, required: tuple[str, ...], gpu: bool = False
    ) -> None:
        """`origin` names the study in messages. Splits that aren't `required` may be absent.

        `gpu` chooses the model's default space.
        """
        self.study, self.gpu, data = study, gpu, study.data
        with placed(f"{origin}: model"):
            self.model = model_class(study.model)
        self.objectives = [Objective(name) for name in study.objective]
        searched = [name for objective in self.objectives for name in objective.weights]
        how = Scoring(rouge=study.rouge, bertscore=study.bertscore)
        self.search_scoring = how.including(searched).ready()
        self.scoring = how.including([*searched, *study.metrics, *OF_SOURCES]).ready()
        self.splits = self.model.dataset(data).for_study(required)
        train = self.splits["train"]
        self.profile = _profile(train.fingerprint)
        self.sections = list(train[0].sections)
        if study.rouge.tokenizer == "ascii":
            scored = self.splits.get("validation", train)[:500]
            warn_of_lost_text(example.references[0] for example in scored)
        with placed(origin):
            self.search_space = SearchSpace(study, self.model, self.profile, gpu)
            self.sampler(None)
            for name in self.splits.keys() - {"train"} if study.by else ():
                groups_of(self.splits[name], study.by or "")

    @property
    def searches(self) -> bool:
        return self.study.optimizer.name != NO_SEARCH

    @property
    def budget(self) -> Budget:
        if not self.searches:
            return Budget(trials=1, minutes=self.study.budget.minutes)
        if self.study.budget != Budget():
            return self.study.budget
        return Budget(trials=DEFAULT_TRIALS if self.search_space.space.dimensions else 1)

    def describe_data(self) -> dict[str, str]:
        found = {
            name: f"{len(split)} examples, fingerprint {split.fingerprint}"
            for name, split in self.splits.items()
        }
        vectors = self.search_space.defaults.get("vectors")
        if isinstance(vectors, str) and Path(vectors).is_file():
            found["vectors"] = f"fingerprint {file_digest(Path(vectors))}"
        return found

    def sampler(self, horizon: int | None) -> SeededSampler:
        settings = self.study.optimizer.model_dump()
        name = settings.pop("name")
        with placed("optimizer"):
            for key in settings.keys() & {"seed", "budget", "space", "constraints"}:
                raise UserError(f"{key} is a key of the study itself; move it to the top level")
            if len(self.objectives) > 1 and not takes_several_objectives(name):
                raise UserError(f"{name} takes one objective; for several use a swarm, tpe or gp")
            name = "random" if name == NO_SEARCH else name  # Its space is empty.
            return create(name, self.study.seed, horizon, self.search_space.space, **settings)

    @cached_property
    def watched(self) -> str:
        """The examples on which a final training notes its validation loss."""
        return self.splits["validation"].sample(_WATCHED_EXAMPLES).fingerprint

    def job(self, settings: dict[str, Any], seed: int, train: Split, scored: Split | None) -> Job:
        trained_by = self.model.settings_class.before_decoding(settings)
        weights = digest(self.study.model, trained_by, seed, train.fingerprint)
        return self._job(self.study.model, settings, seed, train, scored, weights)

    @cached_property
    def baselines(self) -> dict[str, dict[str, Any]]:
        """Each one's settings: the summaries' usual length, and what it shares with the model."""
        known = self.search_space.defaults | {"sentences": self.profile.summary_sentences}
        fields = {
            name: model_class(name).settings_class.model_fields for name in self.model.baselines
        }
        return {name: {key: known[key] for key in own} for name, own in fields.items()}

    def baseline_job(self, name: str, split: str) -> Job:
        settings = self.baselines[name]
        return self._job(name, settings, 0, self.splits["train"], self.splits[split], name)

    def _job(
        self,
        model: str,
        settings: dict[str, Any],
        seed: int,
        train: Split,
        scored: Split | None,
        weights: str,
    ) -> Job:
        splits = train.fingerprint, None if scored is None else scored.fingerprint
        how = self.scoring.model_dump(), self.study.energy.model_dump()
        return Job(model, settings, seed, *splits, *how, weights, by=self.study.by)

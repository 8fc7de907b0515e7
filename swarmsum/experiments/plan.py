"""A study with its data read and its space resolved: all that is checked before anything runs."""

from pathlib import Path
from typing import Any

from swarmsum.data.dataset import Dataset
from swarmsum.data.profile import Profile
from swarmsum.data.store import Split
from swarmsum.errors import UserError
from swarmsum.experiments.job import Job
from swarmsum.experiments.objective import Objective
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.search_space import SearchSpace
from swarmsum.experiments.study import Budget, Study
from swarmsum.files import digest, file_digest
from swarmsum.metrics.overlap import warn_of_lost_text
from swarmsum.metrics.scoring import OF_SOURCES, Scoring
from swarmsum.optimizers import create
from swarmsum.optimizers.sampler import SeededSampler

DEFAULT_TRIALS = 24


class Plan:
    def __init__(
        self, study: Study, origin: str, required: tuple[str, ...], gpu: bool = False
    ) -> None:
        """`origin` names the study in messages. Splits that aren't `required` may be absent.

        `gpu` chooses the model's default space.
        """
        self.study, self.gpu, data = study, gpu, study.data
        self.model = model_class(study.model)
        self.objectives = [Objective(name) for name in study.objective]
        searched = [name for objective in self.objectives for name in objective.weights]
        how = Scoring(rouge=study.rouge, bertscore=study.bertscore)
        self.search_scoring = how.including(searched).ready()
        self.scoring = how.including([*searched, *study.metrics, *OF_SOURCES]).ready()
        self.splits = Dataset(data).for_study(required)
        train = self.splits["train"]
        self.profile = Profile.of(train)
        self.sections = list(train[0].sections)
        if study.rouge.tokenizer == "ascii":
            scored = self.splits.get("validation", train)[:500]
            warn_of_lost_text(example.references[0] for example in scored)
        try:
            self.search_space = SearchSpace(study, self.model, self.profile, gpu)
            self.sampler(None)
        except UserError as error:
            raise UserError(f"{origin}: {error}") from None

    @property
    def budget(self) -> Budget:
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
        try:
            for key in settings.keys() & {"seed", "budget", "space", "constraints"}:
                raise UserError(f"{key} is a key of the study itself; move it to the top level")
            return create(name, self.study.seed, horizon, self.search_space.space, **settings)
        except UserError as error:
            raise UserError(f"optimizer: {error}") from None

    def job(self, settings: dict[str, Any], seed: int, train: Split, scored: Split | None) -> Job:
        trained_by = self.model.settings_class.before_decoding(settings)
        weights = digest(self.study.model, trained_by, seed, train.fingerprint)
        return self._job(self.study.model, settings, seed, train, scored, weights)

    def baseline_job(self, name: str, split: str) -> Job:
        settings = {"sentences": self.profile.summary_sentences}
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
        return Job(model, settings, seed, *splits, *how, weights)

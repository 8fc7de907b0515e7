"""One study in its folder: starting it, resuming it, and the tasks that lead to its winner."""

import json
from typing import Any

from swarmsum.errors import UserError, placed
from swarmsum.experiments.finals import Finals
from swarmsum.experiments.folder import RunFolder, differences, lowered
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.pool import Site, Tasks
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.result import Result
from swarmsum.experiments.schedule import Schedule
from swarmsum.experiments.search import SECONDS, Search
from swarmsum.experiments.study import Study
from swarmsum.experiments.warm_start import import_trials


class StudyRun:
    def __init__(
        self, study: Study, origin: str, folder: RunFolder, device: str, threads: int
    ) -> None:
        """Checks the study, and writes nothing. What the first start chose stays."""
        self.folder, first_start = folder, folder.record() if folder.started else {}
        with placed(f"{origin}: model"):
            model = model_class(study.model)
        self.machine = Machine.choose(
            model,
            device,
            first_start.get("threads", threads),
            first_start.get("precision", study.precision),
        )
        gpu = first_start.get("gpu", self.machine.device != "cpu")
        self.plan = Plan(study, origin, ("train", "validation"), gpu)

    @property
    def result(self) -> Result | None:
        return Result.current(self.folder.result, self.plan.budget.model_dump())

    def changes(self) -> list[str]:
        """How the study differs from the one that the folder holds, if it holds one."""
        if not self.folder.started:
            return []
        record, now = self.folder.record(), self._identity()
        return [
            *differences(record["study"], now["study"]),
            *differences(record["data"], now["data"], "data"),
            *lowered(record["budget"], self.plan.budget.model_dump()),
        ]

    def open(self, source: RunFolder | None = None) -> None:
        """Starts or resumes the run. The caller must own the folder."""
        folder, plan = self.folder, self.plan
        movable = {
            "budget": plan.budget.model_dump(),
            "data_spec": plan.study.data.model_dump(exclude_defaults=True),
        }
        if not folder.started:
            folder.write_record(self._start(source) | movable)
            return
        record, changes = folder.record(), self.changes()
        if source and str(source.path) != record["from"]:
            changes.append(f"it did not start from {source.name}")
        if changes:
            raise UserError(
                f"{folder.name} holds another study: {'; '.join(changes)}. Only a higher budget "
                f"continues a run. Choose another --out; --from {folder.name} keeps the trials "
                "that fit"
            )
        if record | movable != record:
            folder.write_record(record | movable)

    def tasks(self, workers: int, began: float, cell: str = "") -> Tasks:
        """At most `workers` trials run at once. The time limit counts from `began`."""
        plan, folder, site = self.plan, self.folder, Site(self.machine, self.folder.weights)
        study = folder.study(plan.sampler(folder.record()["horizon"]))
        schedule = Schedule(plan, workers, began - study.user_attrs.get(SECONDS, 0), cell)
        search = Search(plan, folder, study, schedule, site)
        finals = Finals(plan, study, schedule, site)
        # Scored first, so that the deadline needn't foresee them. The test scores stay unread.
        for split in sorted(plan.splits.keys() - {"train"}):
            yield from finals.outcomes(finals.baselines(split))
        yield from search.tasks()
        result = yield from finals.decide(search.train)
        result.save(folder.result)
        folder.keep_weights(search.weights_in_use() | {result.weights})

    def _identity(self) -> dict[str, Any]:
        """What can't change within a run, in the form in which it is stored."""
        plan = self.plan
        study = plan.study.model_dump() | {"bertscore": plan.scoring.bertscore.model_dump()}
        # Data is known by its content, so it may move.
        del study["budget"], study["data"]
        study["sections"] = plan.sections
        return json.loads(json.dumps({"study": study, "data": plan.describe_data()}))

    def _start(self, source: RunFolder | None) -> dict[str, Any]:
        plan, machine, record = self.plan, self.machine, self._identity()
        directions = ["maximize" if each.maximized else "minimize" for each in plan.objectives]
        study = self.folder.create_study(directions)
        imported = import_trials(source, record, plan, study) if source else 0
        return record | {
            "horizon": plan.budget.trials and plan.budget.trials + imported,
            "from": source and str(source.path),
            "defaults": plan.search_space.defaults,
            "summary_sentences": plan.profile.summary_sentences,
            "gpu": plan.gpu,
            "threads": machine.threads,
            "precision": machine.precision,
            "machine": machine.describe(),
        }

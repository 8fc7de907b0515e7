"""One study in its folder: starting it, resuming it, and the tasks that lead to its winner."""

import json
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from optuna.study import StudyDirection

from swarmsum.errors import UserError, placed
from swarmsum.experiments.finals import Finals
from swarmsum.experiments.folder import RunFolder, differences, lowered, quiet_optuna
from swarmsum.experiments.plan import Plan
from swarmsum.experiments.records.ledger import Ledger
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.result import Result
from swarmsum.experiments.schedule import Schedule
from swarmsum.experiments.search import SECONDS, Search
from swarmsum.experiments.study import Study
from swarmsum.experiments.warm_start import import_trials
from swarmsum.experiments.workers.crew import Crew
from swarmsum.experiments.workers.pool import Site, Tasks
from swarmsum.files import remove

if TYPE_CHECKING:
    from swarmsum.experiments.records.database import Database, Mirror

log = logging.getLogger(__name__)


class StudyRun:
    def __init__(self, study: Study, origin: str, folder: RunFolder, crew: Crew) -> None:
        """Checks the study, and writes nothing. What the first start chose stays."""
        self.folder, first_start = folder, folder.record() if folder.started else {}
        with placed(f"{origin}: model"):
            model_class(study.model)
        self._crew = crew
        self.machine = crew.machine(study.model, first_start.get("precision", study.precision))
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

    @contextmanager
    def opened(
        self, workers: int, database: "Database | None", source: RunFolder | None = None
    ) -> Iterator[None]:
        """Owns the folder, and starts or resumes the run. Leave it only after the workers end."""
        with self.folder.owned():
            self._start_or_resume(workers, source)
            study = self.folder.study(self.plan.sampler(self.folder.record()["horizon"]))
            mirror = self._mirror(database) if database else None
            self._ledger = Ledger(study, mirror)
            try:
                self._ledger.catch_up()
                yield
            except BaseException:
                # The ledger may have been cut off in the middle of a step, so it is read anew.
                with suppress(OSError):
                    self.folder.mend()
                    is_lost = database and database.is_lost
                    Ledger(self.folder.study(), None if is_lost else mirror).suspend()
                raise

    def _mirror(self, database: "Database") -> "Mirror":
        from swarmsum.experiments.records.database import Mirror

        record = self.folder.record()
        about = {key: record["study"][key] for key in ("model", "optimizer", "objective", "seed")}
        with quiet_optuna():
            mirror = Mirror(database, record["name"], self._directions(), about)
        log.info(f"Sharing the trials as {mirror.name} in {database.name}")
        return mirror

    def _directions(self) -> list[StudyDirection]:
        ways = StudyDirection.MINIMIZE, StudyDirection.MAXIMIZE
        return [ways[each.maximized] for each in self.plan.objectives]

    def _start_or_resume(self, workers: int, source: RunFolder | None) -> None:
        folder, plan = self.folder, self.plan
        movable = {
            "budget": plan.budget.model_dump(),
            "data_spec": plan.study.data.model_dump(exclude_defaults=True),
        }
        if not folder.started:
            folder.write_record(self._start(workers, source) | movable)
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

    def tasks(self, workers: Callable[[], int], began: float, cell: str = "") -> Tasks:
        """At most `workers()` trials run at once. The time limit counts from `began`."""
        plan, folder, ledger = self.plan, self.folder, self._ledger
        site = Site(self.machine, folder.weights, folder.checkpoints, plan.study.faults)
        spent = ledger.study.user_attrs.get(SECONDS, 0)
        schedule = Schedule(plan, workers, began - spent, cell)
        search = Search(plan, folder, ledger, schedule, site)
        finals = Finals(plan, ledger, schedule, site)
        # Scored first, so that the deadline needn't foresee them. The test scores stay unread.
        for split in sorted(plan.splits.keys() - {"train"}):
            yield from finals.outcomes(finals.baselines(split))
        yield from search.tasks()
        result = yield from finals.decide(search.train)
        result.save(folder.result)
        folder.keep_weights(search.weights_in_use() | {result.weights})
        remove(folder.checkpoints)

    def _identity(self) -> dict[str, Any]:
        """What can't change within a run, in the form in which it is stored."""
        plan = self.plan
        study = plan.study.model_dump() | {"bertscore": plan.scoring.bertscore.model_dump()}
        # Data is known by its content, so it may move.
        del study["budget"], study["data"], study["faults"]
        study["sections"] = plan.sections
        return json.loads(json.dumps({"study": study, "data": plan.describe_data()}))

    def _start(self, workers: int, source: RunFolder | None) -> dict[str, Any]:
        plan, machine, record = self.plan, self.machine, self._identity()
        study, path = self.folder.create_study(self._directions()), self.folder.path
        imported = import_trials(source, record, plan, study) if source else 0
        Ledger(study).commit()
        name = f"{path.parents[1].name}/{path.name}" if path.parent.name == "cells" else path.name
        return record | {
            "name": f"{name}-{uuid.uuid4().hex[:8]}",
            "window": workers if plan.study.repeatable is True else plan.study.repeatable or None,
            "horizon": plan.budget.trials and plan.budget.trials + imported,
            "from": source and str(source.path),
            "defaults": plan.search_space.defaults,
            "baselines": plan.baselines,
            "gpu": plan.gpu,
            "threads": machine.threads,
            "precision": machine.precision,
            "machine": self._crew.describe(machine),
        }

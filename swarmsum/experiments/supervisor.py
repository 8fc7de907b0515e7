"""Whoever a job answers to while it runs."""

from collections.abc import Mapping
from pathlib import Path

from swarmsum.models.base import Verdict


class Supervisor:
    """This one lets a job run to its end, without checkpoints, and lets its errors through."""

    checkpoints: Path | None = None
    """The job's own folder, which outlasts an interruption."""

    def judge(self, rung: int, scores: dict[str, float]) -> Verdict:
        return "continue"

    def progress(self, fraction: float, losses: Mapping[str, float]) -> None:
        self.pulse()

    def pulse(self, can_save: bool | None = None) -> None:
        """A sign of life. `can_save` says whether a checkpoint could be had just now."""

    def wants_checkpoint(self) -> bool:
        return False

    def note_checkpoint(self) -> None:
        """One has been written."""

    def cause_of(self, error: Exception) -> str:
        """Words an error as the job's outcome, or raises it."""
        raise error

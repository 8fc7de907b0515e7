import os

from swarmsum.experiments import driver
from swarmsum.experiments.job import execute
from swarmsum.experiments.supervisor import Supervisor
from swarmsum.experiments.workers.local import Local
from swarmsum.experiments.workers.pool import Pool


def outcome_of(task):
    supervisor = Supervisor()
    supervisor.judge, supervisor.cause_of = task.judge, str
    return execute(task.job, task.site.machine, task.site.store, supervisor)


class InProcess(Pool):
    """Stands for a pool of one worker, without the time to start it."""

    def run(self, tasks):
        for task in tasks:
            task.finish(outcome_of(task))


def run_in_process(monkeypatch, pool=InProcess):
    monkeypatch.setattr(driver, "Pool", pool)
    monkeypatch.setattr(Local, "warm_up", lambda self, model: None)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

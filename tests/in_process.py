import os

from swarmsum.experiments import driver
from swarmsum.experiments.grids import grid_run
from swarmsum.experiments.job import execute
from swarmsum.experiments.pool import Pool


class InProcess(Pool):
    """Stands for a pool of one worker, without the time to start it."""

    def warm_up(self, model):
        pass

    def run(self, tasks):
        for task in tasks:
            site = task.site
            task.finish(execute(task.job, site.machine, site.store, task.judge, cause_of=str))


def run_in_process(monkeypatch):
    monkeypatch.setattr(driver, "Pool", InProcess)
    monkeypatch.setattr(grid_run, "Pool", InProcess)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

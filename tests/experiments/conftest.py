import os

import pytest

from swarmsum.experiments import driver
from swarmsum.experiments.grids import grid_run
from swarmsum.experiments.job import execute
from swarmsum.experiments.pool import Pool
from tests import toy_model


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


@pytest.fixture
def in_process(monkeypatch):
    run_in_process(monkeypatch)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The folder in which the toy model notes its calls and looks for faults."""
    folder = tmp_path / "toy"
    folder.mkdir()
    monkeypatch.setenv("TOY_FOLDER", str(folder))
    return folder


@pytest.fixture
def study(papers):
    return {"data": str(papers), "model": toy_model.NAME, "budget": {"trials": 8}}

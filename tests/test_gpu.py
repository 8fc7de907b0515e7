"""`make test-gpu`. What can also run on a CPU does so in `make test-all`, to keep it working."""

import json
import os
import subprocess
import sys

import pytest
import torch

import swarmsum
from swarmsum.data.dataset import Dataset
from swarmsum.experiments import doctor
from swarmsum.experiments.export import export
from swarmsum.experiments.status import status
from swarmsum.models.base import Context
from swarmsum.models.devices import fastest_precision
from tests import command
from tests.models.test_every_model import RECURRENT, SEE
from tests.models.test_interruptions import fitted, weights

on_each_device = pytest.mark.parametrize(
    "device",
    [pytest.param("cpu", marks=pytest.mark.extras), pytest.param("cuda", marks=pytest.mark.gpu)],
)
DESIGNS = {
    "pointer-generator": ("pointer-generator", {}),
    "see-et-al": ("pointer-generator", SEE),
    "gru": ("coverage", {"cell": "gru", "layers": 2}),
    "transformer": ("transformer", {}),
    "select-rewrite": ("select-rewrite", {}),
}
each_design = pytest.mark.parametrize(("model", "settings"), DESIGNS.values(), ids=DESIGNS)


@pytest.fixture
def examples(papers):
    return Dataset(str(papers)).splits["train"].sample(32)


@on_each_device
@each_design
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_step_equals_the_cpus(device, model, settings, precision, examples):
    found = doctor.check_step(model, examples.sample(4), Context(device, 2, precision), settings)
    assert found["passed"], found


@pytest.mark.gpu
@each_design
def test_cuda_graphs_train_the_same_weights(model, settings, examples):
    plain = settings | {"dropout": 0.0, "batch_size": 8, "epochs": 3.0}
    plain |= {"training_optimizer": "sgd", "learning_rate": 0.1}
    eager, graphed = (
        weights(fitted(model, plain | {"cuda_graphs": on}, examples, device="cuda"))
        for on in (False, True)
    )
    torch.testing.assert_close(graphed, eager, rtol=0.01, atol=1e-3)


@pytest.mark.gpu
@each_design
def test_the_host_doesnt_wait_inside_a_step(model, settings, examples):
    """Of 400 steps, every 11th reports. The second to the ninth must not synchronize."""
    steps = []

    def after_a_step(write):
        steps.append(write)
        torch.cuda.set_sync_debug_mode("error" if len(steps) < 9 else "default")

    context = {"device": "cuda", "precision": fastest_precision("cuda")}
    context |= {"offer_checkpoint": after_a_step, "report": lambda done, losses: "stop"}
    try:
        fitted(model, settings | {"batch_size": 8, "epochs": 100.0}, examples, **context)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len(steps) == 10


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("model", "kernel"),
    [("pointer-generator", "_cudnn_rnn"), ("transformer", "_attention_backward")],
)
def test_the_fused_kernels_are_used(model, kernel, examples):
    context = {"device": "cuda", "precision": fastest_precision("cuda")}
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        fitted(model, {"epochs": 0.5}, examples, **context)
    used = " ".join(event.key for event in profile.key_averages())
    assert kernel in used and "_fused_adam" in used


@pytest.mark.gpu
def test_a_real_lack_of_memory_leads_to_accumulation():
    examples = Dataset("aclsum").splits["train"]
    settings = {"batch_size": 100, "epochs": 2.0, "hidden_size": 256, "attention": "additive"}
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2**30 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.warns(UserWarning, match="out of memory; taking"):
            fitted("pointer-generator", settings, examples, device="cuda")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@on_each_device
def test_a_checkpoint_resumes_on_the_device_and_on_a_cpu(device, examples, tmp_path):
    settings, offers = {"batch_size": 8, "epochs": 2.0, "dropout": 0.0}, []

    def save(write):
        offers.append(write)
        if len(offers) == 6:
            write(tmp_path)

    whole = fitted("pointer-generator", settings, examples, device=device, offer_checkpoint=save)
    for where in dict.fromkeys([device, "cpu"]):
        resumed = fitted("pointer-generator", settings, examples, device=where, checkpoint=tmp_path)
        close = {"atol": 0.01, "rtol": 0, "check_device": False}
        torch.testing.assert_close(weights(resumed), weights(whole), **close)


@on_each_device
def test_a_study_runs_there_and_its_winner_loads_without_a_gpu(device, papers, tmp_path):
    study = {"data": papers, "model": "pointer-generator", "space": RECURRENT}
    study |= {"budget": {"trials": 2}, "search": {"finalists": 1, "fresh_seeds": 0}}
    result = swarmsum.run(study, tmp_path / "run", device=device, workers=2)
    trials = status(tmp_path / "run")["trials"]
    assert all(("gpu_peak_memory_gb" in t["usage"]) == (device == "cuda") for t in trials)
    export(tmp_path / "run", tmp_path / "model")
    summary = subprocess.check_output(
        [sys.executable, "-m", "swarmsum", "summarize", tmp_path / "model"],
        input=result.sample.source,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        text=True,
    )
    assert summary.strip() == result.sample.summary


@pytest.mark.extras
def test_doctor_reports_this_machine():
    found = json.loads(command.swarmsum("doctor", "--json")[0])
    assert found["devices"][0]["device"] == "cpu" and found["missing_by_extra"]["ray"] == []
    assert found["checks"] and all(check["passed"] for check in found["checks"])
    assert found["cache"]["folder"] == os.environ["SWARMSUM_CACHE"]


@pytest.mark.extras
def test_doctor_notices_a_device_that_computes_wrongly(examples, monkeypatch):
    tanh = torch.Tensor.tanh
    monkeypatch.setattr(torch.Tensor, "tanh", lambda x: tanh(x) * torch.get_num_threads())
    found = doctor.check_step("pointer-generator", examples.sample(4), Context(threads=2))
    assert not found["passed"] and found["update_error"] > 0.01

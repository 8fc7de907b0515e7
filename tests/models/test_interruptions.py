"""Checkpoints, and batches that don't fit."""

import copy
from contextlib import suppress

import pytest
import torch

from swarmsum.data.dataset import Dataset
from swarmsum.experiments.registry import model_class
from swarmsum.models.base import Context
from swarmsum.models.neural import summarizer
from swarmsum.models.neural.recurrent import RecurrentNetwork

slow = pytest.mark.extras
SMALL = {"embedding_size": 8, "epochs": 3.0, "batch_size": 6, "max_length": 12}
RECURRENT = SMALL | {"hidden_size": 8, "layers": 2}


class Killed(Exception):
    pass


@pytest.fixture
def examples(papers):
    return Dataset(str(papers)).splits["train"].sample(20)


def fitted(name, settings, examples, **context):
    kind = model_class(name)
    model = kind(kind.settings_class(**settings), Context(**context))
    model.fit(examples)
    return model


def weights(model):
    return copy.deepcopy(model.network.state_dict())


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pointer-generator", RECURRENT),
        ("pointer-generator", RECURRENT | {"patience": 1, "epochs": 9.0, "learning_rate": 0.3}),
        ("transformer", SMALL | {"training_optimizer": "adagrad"}),
        pytest.param("select-rewrite", RECURRENT | {"training_optimizer": "sgd"}, marks=slow),
        pytest.param("pretrained", {"batch_size": 6, "epochs": 3.0}, marks=slow),
        pytest.param("pretrained", {"batch_size": 6, "epochs": 3.0, "lora_rank": 2}, marks=slow),
    ],
    ids=["adam", "patience", "adagrad", "sgd", "pretrained", "lora"],
)
def test_a_resumed_training_ends_in_the_same_weights(name, settings, examples, tmp_path, request):
    if name == "pretrained":
        settings = settings | {"checkpoint": request.getfixturevalue("checkpoints")["t5"]}
    offers, reports = [], []

    def save_and_die(write):
        offers.append(write)
        if len(offers) == 6:
            write(tmp_path)
            raise Killed

    whole = fitted(name, settings, examples)
    with suppress(Killed):
        fitted(name, settings, examples, offer_checkpoint=save_and_die)
    resumed = fitted(
        name, settings, examples, checkpoint=tmp_path, report=lambda done, _: reports.append(done)
    )
    torch.testing.assert_close(weights(resumed), weights(whole), rtol=0, atol=0)
    assert reports[0] == pytest.approx(7 / (4 * settings["epochs"]))


def holding_at_most(count, work):
    def limited(network, source, *rest):
        if len(source.ids) > count:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return work(network, source, *rest)

    return limited


def test_a_batch_that_doesnt_fit_gives_the_same_model_in_parts(examples, monkeypatch):
    settings = RECURRENT | {"dropout": 0.0, "training_optimizer": "sgd", "learning_rate": 0.5}
    whole = fitted("pointer-generator", settings, examples)
    expected = whole.summarize(list(examples))
    monkeypatch.setattr(RecurrentNetwork, "loss", holding_at_most(2, RecurrentNetwork.loss))
    monkeypatch.setattr(summarizer, "beam_search", holding_at_most(3, summarizer.beam_search))
    with pytest.warns(UserWarning, match="out of memory; taking"):
        parted = fitted("pointer-generator", settings, examples)
        assert whole.summarize(list(examples)) == expected
    torch.testing.assert_close(weights(parted), weights(whole))


@pytest.mark.filterwarnings("ignore:out of memory")
def test_one_example_that_doesnt_fit_is_an_error(examples, monkeypatch):
    monkeypatch.setattr(RecurrentNetwork, "loss", holding_at_most(0, RecurrentNetwork.loss))
    with pytest.raises(torch.OutOfMemoryError):
        fitted("pointer-generator", RECURRENT, examples)

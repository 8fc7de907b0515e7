"""As much of the GPU path as a CPU can check.

torch's `meta` device holds no values. It refuses a tensor from another device, and any reading by
the host, which on a GPU would be a wait.
"""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmsum.data.vocabulary import END
from swarmsum.models.neural.batches import Resident, Source, batches_of, pad
from swarmsum.models.neural.graphs import FlatLoss, in_few_shapes
from swarmsum.models.trimming.tagger import Grams, Tagger, TaggerSettings
from tests.models.test_fast_path import (
    HEADS,
    RECURRENT,
    WORDS,
    network_of,
    options,
    random_rows,
    sources_of,
    transformer_of,
)

NETWORKS = RECURRENT.map(lambda values: network_of(**values)) | options(**HEADS).map(
    lambda values: transformer_of(**values)
)


def rows_of(seed):
    rng = np.random.default_rng(seed)
    return sources_of(rng, 3), [np.array([*row, END], int) for row in random_rows(rng, 3, 4)]


@pytest.mark.extras
@settings(max_examples=25)
@given(NETWORKS)
def test_a_step_stays_on_its_device_and_is_never_read_by_the_host(network):
    network.to("meta")
    source, target = (batches_of(rows.__getitem__, 3, "meta")(np.arange(3)) for rows in rows_of(0))
    network.loss(Source(source), target, 1.0).backward()
    assert network.embedding.words.weight.grad.is_meta


@pytest.mark.extras
def test_the_taggers_step_does_so_too():
    tagger, (sources, targets) = Tagger(TaggerSettings(), WORDS).to("meta"), rows_of(0)
    grams = Grams.of(list(zip(sources, targets, strict=True)), "meta")
    tagger.loss(Source.of(sources, "meta"), grams).backward()
    assert tagger.embedding.words.weight.grad.is_meta


@given(st.lists(st.lists(st.integers(1, 9), min_size=1), min_size=1), st.data())
def test_resident_rows_give_the_batches_that_the_host_would(rows, data):
    rows = [np.array(row, np.int32) for row in rows]
    numbers = data.draw(st.lists(st.integers(0, len(rows) - 1), min_size=1))
    expected = pad([rows[number] for number in numbers], "cpu")
    assert Resident(rows, "cpu")(np.array(numbers)).equal(expected)


@settings(max_examples=20)
@given(NETWORKS, st.integers(0, 1000))
def test_the_padding_for_a_graph_changes_no_loss(network, seed):
    sources, targets = rows_of(seed)
    source, target = Source.of(sources, "cpu"), pad(targets, "cpu")
    inputs = in_few_shapes(source, target)
    assert [each.shape[1] for each in inputs] == [16, 64]
    padded = FlatLoss(network, 1.0, in_bf16=False)(*inputs)
    torch.testing.assert_close(padded, network.loss(source, target, 1.0))

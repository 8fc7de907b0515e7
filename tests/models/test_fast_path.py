import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmsum.data.vocabulary import BREAK, END
from swarmsum.models.neural.batches import Source, length_buckets, pad
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.coverage import covered_attention
from swarmsum.models.neural.recurrent import RecurrentNetwork, RecurrentSettings
from tests.models import stepwise

WORDS = 10


def network_of(seed=0, **values):
    torch.manual_seed(seed)
    small = {"embedding_size": 6, "hidden_size": 5, "dropout": 0.0, "coverage_start": 0.0}
    return RecurrentNetwork(RecurrentSettings(**small | values), WORDS)


def random_rows(rng, count, longest):
    """Few distinct words, so that prefixes recur; some are past the vocabulary."""
    words = [BREAK, 4, 5, 6, 7, WORDS, WORDS + 1]
    return [rng.choice(words, rng.integers(0, longest)) for _ in range(count)]


def sources_of(rng, count):
    return [np.array([BREAK, *row, 4], dtype=int) for row in random_rows(rng, count, 12)]


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.booleans(), st.booleans(), st.booleans())
def test_loss_and_gradients_equal_the_stepwise_models(seed, coverage, prefix_bias, source_cues):
    rng = np.random.default_rng(seed)
    network = network_of(seed, coverage=coverage, prefix_bias=prefix_bias, source_cues=source_cues)
    sources = sources_of(rng, 3)
    targets = [np.array([*row, END], dtype=int) for row in random_rows(rng, 3, 8)]

    fast = network.loss(Source.of(sources, "cpu"), pad(targets, "cpu"), progress=1)
    plain = sum(
        stepwise.Stepwise(network, source.tolist()).loss(target.tolist())
        for source, target in zip(sources, targets, strict=True)
    ) / sum(map(len, targets))

    torch.testing.assert_close(fast, plain)
    parameters = list(network.parameters())
    ours, theirs = (
        torch.autograd.grad(loss, parameters, materialize_grads=True) for loss in (fast, plain)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-3)


def test_coverages_gradient_is_the_numerical_one():
    scores = torch.randn(2, 5, 4, dtype=torch.double, generator=torch.manual_seed(0))
    weight = torch.tensor(-0.8, dtype=torch.double)
    inputs = scores.requires_grad_(), weight.requires_grad_()
    assert torch.autograd.gradcheck(covered_attention, inputs)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    beam_size=st.integers(1, 4),
    block_ngrams=st.sampled_from([0, 2, 3]),
    min_length=st.integers(0, 6),
    length_penalty=st.sampled_from([0.0, 1.0, 2.0]),
)
def test_batched_beam_search_equals_the_stepwise_one(seed, **decoding):
    network = network_of(seed, max_length=12, **decoding).eval()
    sources = [np.minimum(row, WORDS) for row in sources_of(np.random.default_rng(seed), 4)]
    found = beam_search(network, Source.of(sources, "cpu"), network.settings)
    assert found == [
        stepwise.beam_search(network, row.tolist(), network.settings) for row in sources
    ]


@pytest.mark.parametrize("gate", [-200.0, 200.0])
def test_a_saturated_gate_and_an_empty_source_give_finite_gradients(gate):
    network = network_of()
    torch.nn.init.constant_(network.gate.bias, gate)
    sources = [np.array([BREAK]), np.array([BREAK, 4, WORDS])]
    targets = [np.array([5, WORDS + 3, END]), np.array([WORDS, END])]
    network.loss(Source.of(sources, "cpu"), pad(targets, "cpu"), progress=1).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_bf16_stays_near_fp32():
    network, rng = network_of(), np.random.default_rng(0)
    batch = Source.of(sources_of(rng, 4), "cpu"), pad([np.array([4, 5, BREAK, END])] * 4, "cpu")
    with torch.autocast("cpu", torch.bfloat16):
        rough = network.loss(*batch, progress=1)
    assert rough.item() == pytest.approx(network.loss(*batch, progress=1).item(), rel=0.02)


@given(st.integers(1, 300), st.integers(1, 9))
def test_an_epoch_of_buckets_holds_each_example_once(count, size):
    rng, seen = np.random.default_rng(count), []
    batches = length_buckets(rng.integers(1, 50, count), size, rng)
    while len(seen) < count:
        seen += next(batches).tolist()
    assert sorted(seen) == list(range(count))

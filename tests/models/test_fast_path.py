from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmsum.data.vocabulary import BREAK, END
from swarmsum.models.neural.batches import Source, length_buckets, pad
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.coverage import covered_attention
from swarmsum.models.neural.recurrent import PointerSettings, RecurrentNetwork
from swarmsum.models.neural.training import in_precision
from swarmsum.models.neural.transformer import TransformerNetwork, TransformerSettings
from tests.models import stepwise

WORDS = 10


def network_of(seed=0, **values):
    torch.manual_seed(seed)
    small = {"embedding_size": 6, "hidden_size": 5, "dropout": 0.0, "coverage_start": 0.0}
    return RecurrentNetwork(PointerSettings(**small | values), WORDS)


def transformer_of(seed=0, **values):
    torch.manual_seed(seed)
    small = {"embedding_size": 6, "heads": 2, "feed_forward_size": 5, "decoder_layers": 2}
    return TransformerNetwork(TransformerSettings(**small | {"dropout": 0.0} | values), WORDS)


def options(**choices):
    return st.fixed_dictionaries({name: st.sampled_from(each) for name, each in choices.items()})


SWITCH = [True, False]
HEADS = {"copying": ["gate", "only", "none"], "coverage": SWITCH, "prefix_bias": SWITCH}
HEADS |= {"source_cues": SWITCH, "tie_embeddings": SWITCH}
RECURRENT = options(
    **HEADS,
    cell=["lstm", "gru"],
    layers=[1, 2],
    attention=["dot", "additive"],
    input_feeding=[False, True],
)


def random_rows(rng, count, longest):
    """Few distinct words, so that prefixes recur; some are past the vocabulary."""
    words = [BREAK, 4, 5, 6, 7, WORDS, WORDS + 1]
    return [rng.choice(words, rng.integers(0, longest)) for _ in range(count)]


def sources_of(rng, count):
    return [np.array([BREAK, *row, 4], dtype=int) for row in random_rows(rng, count, 12)]


@settings(max_examples=120)
@given(st.integers(0, 10_000), RECURRENT)
def test_loss_and_gradients_equal_the_stepwise_models(seed, values):
    rng, network = np.random.default_rng(seed), network_of(seed, **values)
    if values["coverage"]:
        torch.nn.init.normal_(network.attention.coverage_bias)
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
    # A pointer network runs out of words that it may write, where the oracle has no rule.
    values=RECURRENT.filter(lambda values: values["copying"] != "only"),
    beam_size=st.integers(1, 4),
    block_ngrams=st.sampled_from([0, 2, 3]),
    min_length=st.integers(0, 6),
    length_penalty=st.sampled_from([0.0, 1.0, 2.0]),
)
def test_batched_beam_search_equals_the_stepwise_one(seed, values, **decoding):
    network = network_of(seed, max_length=12, **values, **decoding).eval()
    sources = [np.minimum(row, WORDS) for row in sources_of(np.random.default_rng(seed), 4)]
    found = beam_search(network, Source.of(sources, "cpu"), network.settings)
    assert found == [
        stepwise.beam_search(network, row.tolist(), network.settings) for row in sources
    ]


def test_only_a_source_as_long_as_the_minimum_is_held_to_it():
    network = network_of(min_length=8, max_length=30, length_penalty=0.0).eval()
    step, endings = network.step, torch.tensor([BREAK, END])
    network.step = lambda state, tokens: step(state, tokens).index_fill(2, endings, 1.0)
    sources = [np.array([BREAK, *[4] * size]) for size in (7, 8)]
    short, long = beam_search(network, Source.of(sources, "cpu"), network.settings)
    assert 0 < len(short) < 8 <= len(long)


@given(st.integers(0, 10_000), options(**HEADS, feed_forward_layers=[1, 2]))
def test_the_transformers_cache_gives_what_training_computes_at_once(seed, values):
    """As training sees all tokens at once, this also shows that none sees a later one."""
    network, rng = transformer_of(seed, coverage_weight=0.0, **values), np.random.default_rng(seed)
    sources = sources_of(rng, 3)
    target = pad([rng.choice(row[1:][row[1:] < WORDS], 5) for row in sources], "cpu")
    source, total = Source.of(sources, "cpu"), 0
    with torch.no_grad():
        state, tokens = network.start(source), torch.full((3, 1), BREAK)
        for wanted in target.split(1, 1):
            total -= network.step(state, tokens)[:, 0].gather(1, wanted).log().sum()
            tokens = wanted
        torch.testing.assert_close(total / 15, network.loss(source, target, progress=1))


@given(st.integers(0, 10_000), options(**HEADS), st.integers(2, 4))
def test_reordered_beams_see_their_own_past_and_no_other(seed, values, width):
    network, rng = transformer_of(seed, **values).eval(), np.random.default_rng(seed)
    source = Source.of(sources_of(rng, 2), "cpu")
    rows, written = torch.arange(2)[:, None], torch.full((2, 1, 1), BREAK)
    with torch.no_grad():
        state = network.start(source)
        network.step(state, written[:, :, -1])
        for _ in range(6):
            parents = torch.from_numpy(rng.integers(written.shape[1], size=(2, width)))
            tokens = torch.from_numpy(rng.integers(4, 8, size=(2, width)))
            state.beams = {name: each[rows, parents] for name, each in state.beams.items()}
            written = torch.cat([written[rows, parents], tokens[:, :, None]], 2)
            together = network.step(state, tokens)
        for beam in range(width):
            alone = network.start(source)
            *_, last = (network.step(alone, token) for token in written[:, beam].split(1, 1))
            torch.testing.assert_close(together[:, beam], last[:, 0])


@pytest.mark.parametrize("make", [network_of, transformer_of])
def test_padding_and_order_change_nothing(make):
    network, rng = make(max_length=10).eval(), np.random.default_rng(1)
    sources = [np.minimum(row, WORDS) for row in sources_of(rng, 5)]
    targets = [np.array([*row, END], dtype=int) for row in random_rows(rng, 5, 8)]

    def total(rows):
        target = pad([targets[row] for row in rows], "cpu")
        source = Source.of([sources[row] for row in rows], "cpu")
        found = beam_search(network, source, network.settings)
        return network.loss(source, target, 1) * target.count_nonzero(), dict(
            zip(rows, found, strict=True)
        )

    (together, summaries), alone = total([3, 1, 4, 0, 2]), [total([row]) for row in range(5)]
    torch.testing.assert_close(together, sum(loss for loss, _ in alone))
    assert [summaries[row] for row in range(5)] == [alone[row][1][row] for row in range(5)]


def test_label_smoothing_is_torchs():
    network = transformer_of(copying="none", label_smoothing=0.2)
    source, target = Source.of([np.array([BREAK, 4, 5])], "cpu"), torch.tensor([[6]])
    logs = network.step(network.start(source), torch.tensor([[BREAK]]))[0].log()
    expected = torch.nn.functional.cross_entropy(logs, target[0], label_smoothing=0.2)
    torch.testing.assert_close(network.loss(source, target, progress=1), expected)


@pytest.mark.parametrize("make", [network_of, transformer_of])
@pytest.mark.parametrize("gate", [-200.0, 200.0])
def test_a_saturated_gate_and_an_empty_source_give_finite_gradients(make, gate):
    network = make()
    torch.nn.init.constant_(network.head.gate.bias, gate)
    sources = [np.array([BREAK]), np.array([BREAK, 4, WORDS])]
    targets = [np.array([5, WORDS + 3, END]), np.array([WORDS, END])]
    network.loss(Source.of(sources, "cpu"), pad(targets, "cpu"), progress=1).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize(
    "make", [network_of, partial(network_of, input_feeding=True), transformer_of]
)
def test_bf16_stays_near_fp32(make):
    network, rng = make(), np.random.default_rng(0)
    batch = Source.of(sources_of(rng, 4), "cpu"), pad([np.array([4, 5, BREAK, END])] * 4, "cpu")
    with in_precision("cpu", "bf16"):
        rough = network.loss(*batch, progress=1)
    rough.backward()
    assert rough.item() == pytest.approx(network.loss(*batch, progress=1).item(), rel=0.02)


@given(st.integers(1, 300), st.integers(1, 9))
def test_an_epoch_of_buckets_holds_each_example_once(count, size):
    rng, seen = np.random.default_rng(count), []
    batches = length_buckets(rng.integers(1, 50, count), size, rng)
    while len(seen) < count:
        seen += next(batches).tolist()
    assert sorted(seen) == list(range(count))

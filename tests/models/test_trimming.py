import itertools
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmsum.metrics.words import words_of
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.sampling import sample
from swarmsum.models.trimming.choice import ChoiceSettings, Worth, chances_from, choose
from swarmsum.models.trimming.cuts import forms_of, mended
from swarmsum.models.trimming.tagger import NO_WORD, Grams, Tagger, TaggerSettings
from tests.models import stepwise
from tests.models.test_fast_path import WORDS, network_of, sources_of


@pytest.mark.parametrize(
    ("sentence", "cut", "shorter"),
    [
        (
            "In this paper, we propose a parser for old maps.",
            "openings",
            "We propose a parser for old maps.",
        ),
        (
            "Our tests show that the parser is faster than its rivals.",
            "openings",
            "The parser is faster than its rivals.",
        ),
        (
            "The hidden Markov model (HMM) is trained on old maps.",
            "asides",
            "The hidden Markov model is trained on old maps.",
        ),
        (
            "We propose a parser for old maps, which are hard to read.",
            "endings",
            "We propose a parser for old maps.",
        ),
        (
            "the bridge was closed to all cars after a storm .",
            "endings",
            "the bridge was closed to all cars.",
        ),
    ],
)
def test_each_kind_of_cut(sentence, cut, shorter):
    assert shorter in forms_of(sentence, [cut])
    assert shorter not in forms_of(sentence, {"openings", "asides", "endings"} - {cut})


@pytest.mark.parametrize(
    "sentence",
    [
        "No test shows that the parser is faster than its rivals.",
        "The parser did not fail the test because it was slow.",
        "Old parsers of printed maps such as ours are hard to train.",
        "The driver was using a phone, and was not hurt, according to police.",
        "The driver claims the light was green, but a jury ruled otherwise.",
        "The bridge was opened again two days after the storm.",
        "His scores in the cup are 10, 10, 10 and 6.",
        "We have two aims: (i) reading old maps, (ii) drawing new ones.",
        "Wir stellen einen Parser vor, der alte Karten liest.",
    ],
)
def test_a_cut_that_would_change_the_claim_or_break_the_sentence_is_not_made(sentence):
    assert forms_of(sentence) == [sentence]


def test_a_heading_that_runs_into_its_sentence_is_never_kept():
    assert forms_of("Methods FEA models were built.") == ["FEA models were built."]
    assert forms_of("paris ( cnn ) -- the bridge is shut .") == ["the bridge is shut."]
    assert forms_of("Results of two tests are given.") == ["Results of two tests are given."]


def test_scraps_are_chosen_only_if_there_is_nothing_else():
    scraps = [
        "crystal palace .",
        "2 nov 2014 city 1 - 0 united .",
        "they have lost the last four : .",
    ]
    chances = chances_from([" ".join(scraps)])
    assert choose([*scraps, "it was shut ."], chances, ChoiceSettings()) == "it was shut."
    assert choose(scraps[:1], chances, ChoiceSettings()) == "crystal palace."


def test_half_a_sentence_is_cut_back_or_left_out():
    assert mended("We propose a new parser for old maps of the") == "We propose a new parser."
    assert mended("Since the rear wheels of it are connected by a locked drive to the") is None
    assert mended("The data was processed as daily minimum and mean temperature T") is None
    assert mended("The aim of the three long tests in") is None
    sentences = ["Maps are old.", "The aim of the three long tests in"]
    assert choose(sentences, chances_from(sentences[1:]), ChoiceSettings()) == "Maps are old."


PIECES = "we the parser is shows that , ( ) which and but however because not in order to : ; maps"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=25))
def test_any_form_has_only_the_sentences_words_in_their_order(tokens):
    sentence = " ".join(tokens) + " ."
    for form in filter(None, [*forms_of(sentence), mended(sentence[:-2])]):
        remaining = iter(words_of(sentence))
        assert all(word in remaining for word in words_of(form))
        assert form.endswith(".")


TEXTS = st.lists(st.sampled_from("abcde"), min_size=1, max_size=6).map(" ".join)


def plain_worth(texts, drafts, choice):
    def grams(texts, size):
        rows = (text.split() for text in texts)
        return Counter(tuple(r[n : n + size]) for r in rows for n in range(len(r) - size + 1))

    matches = [
        weight * (grams(texts, size) & grams([draft], size)).total()
        for draft in drafts
        for size, weight in [(1, 1), (2, choice.bigram_weight)]
    ]
    return sum(matches) / len(drafts) / (choice.words + len(" ".join(texts).split()))


@given(st.lists(TEXTS, min_size=2, max_size=5), st.lists(TEXTS, min_size=1, max_size=4))
def test_worth_is_the_mean_overlap_with_the_drafts(texts, drafts):
    choice = ChoiceSettings(words=5)
    alone, added = Worth(texts, chances_from(drafts), choice).with_each([0])
    assert alone == pytest.approx(plain_worth(texts[:1], drafts, choice))
    expected = [plain_worth([texts[0], text], drafts, choice) for text in texts[1:]]
    assert added[1:] == pytest.approx(expected)


@given(st.lists(TEXTS, min_size=1, max_size=5, unique=True), st.lists(TEXTS, min_size=1))
def test_no_one_change_improves_the_choice(texts, drafts):
    choice = ChoiceSettings(words=5, cuts=[])
    chosen = choose(texts, chances_from(drafts), choice).split("\n")
    assert chosen == [text for text in texts if text in chosen]
    for size in range(1, len(texts) + 1):
        for other in map(set, itertools.combinations(texts, size)):
            if len(other - {*chosen}) <= 1 >= len({*chosen} - other):
                gain = plain_worth(other, drafts, choice) - plain_worth(chosen, drafts, choice)
                assert gain < 1e-8


STEMS = st.lists(st.integers(NO_WORD, 3), min_size=1, max_size=12)


@given(STEMS, STEMS)
def test_grams_count_as_a_counter_does(source, reference):
    grams = Grams.of([(np.array(source), np.array(reference))], "cpu")
    places = [place for place, stem in enumerate(source) if stem != NO_WORD]
    own, wanted = ([stem for stem in row if stem != NO_WORD] for row in (source, reference))
    pairs = [list(itertools.pairwise(row)) for row in (own, wanted)]
    for kind, (keys, others) in enumerate([(own, wanted), pairs]):
        for place, key in zip(places[kind:], keys, strict=True):
            expected = [places[kind + keys.index(key)], keys.count(key), others.count(key)]
            assert [int(table[0, place, kind]) for table in grams] == expected


def test_an_examples_chances_do_not_depend_on_its_batch():
    rows = sources_of(np.random.default_rng(0), 4)
    tagger = Tagger(TaggerSettings(embedding_size=6, hidden_size=4), WORDS).eval()

    def logits(rows):
        return tagger(Source.of(rows, "cpu"), Grams.of([(row, row) for row in rows], "cpu"))

    for row, together in zip(rows, logits(rows), strict=True):
        torch.testing.assert_close(together[: len(row)], logits([row])[0])


def test_drafts_follow_the_networks_probabilities_in_any_batch():
    network, rows = network_of(coverage=False).eval(), sources_of(np.random.default_rng(1), 3)
    drafts = sample(network, Source.of(rows, "cpu"), 200, 2)
    assert drafts[0] == sample(network, Source.of(rows[:1], "cpu"), 200, 2)[0]
    openings = sample(network, Source.of(rows, "cpu"), 200, 1)[0]
    for token in set(rows[0].tolist()):
        chance = (-stepwise.Stepwise(network, rows[0].tolist()).loss([token])).exp().item()
        assert openings.count([token]) / 200 == pytest.approx(chance, abs=0.011)

import pytest

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.preparation import Sentence
from swarmsum.data.text import split_sentences, tokenize
from swarmsum.data.vocabulary import BREAK, SPECIALS, Vocabulary
from swarmsum.errors import UserError
from swarmsum.models.base import Context, Diverged
from swarmsum.models.baselines import BaselineSettings, Last, Lead, Oracle
from swarmsum.models.neural.document import Document
from swarmsum.models.neural.recurrent import PointerSettings
from swarmsum.models.recurrent_models import PointerGenerator

SMALL = {"embedding_size": 16, "hidden_size": 16, "epochs": 8.0, "learning_rate": 0.02}


def split_of(papers, name):
    return Dataset(str(papers)).splits[name]


def trained(papers, context=None, **changes):
    model = PointerGenerator(PointerSettings(**SMALL | changes), context or Context())
    model.fit(split_of(papers, "train"))
    return model


@pytest.fixture(scope="module")
def model(papers):
    return trained(papers)


def test_a_summary_doesnt_depend_on_its_batch(model, papers):
    examples = [*split_of(papers, "validation"), Example("empty", {"source": ""})]
    together = model.summarize(examples)
    assert together == [model.summarize([example])[0] for example in examples]
    assert together[-1] == ""


def test_it_is_the_same_after_loading(model, papers, tmp_path):
    model.save(tmp_path)
    loaded = PointerGenerator(model.settings, Context())
    loaded.load(tmp_path)
    examples = list(split_of(papers, "validation"))
    assert loaded.summarize(examples) == model.summarize(examples)
    (tmp_path / "weights.safetensors").write_bytes(b"torn")
    with pytest.raises(UserError, match="damaged"):
        loaded.load(tmp_path)


def test_scoring_during_training_changes_no_weight(papers):
    examples, fractions = split_of(papers, "validation")[:2], []

    def report(fraction, losses):
        fractions.append(fraction)
        probed.summarize(examples)

    settings = PointerSettings(**SMALL | {"epochs": 0.5, "max_length": 5})
    probed = PointerGenerator(settings, Context(report=report))
    probed.fit(split_of(papers, "train"))
    plain = trained(papers, epochs=0.5).network.state_dict()
    assert all(value.equal(plain[name]) for name, value in probed.network.state_dict().items())
    assert fractions == [0.2, 0.4, 0.6, 0.8, 1.0]


def test_divergence_is_named(papers):
    with pytest.raises(Diverged, match="learning_rate"):
        trained(papers, learning_rate=1e30, epochs=1.0)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("BERT (large) costs $5, or 3%.", "bert ( large ) costs $ 5 , or 3 % .", None),
        (
            "Results vary. Paris agrees.",
            "paris agrees . | results vary .",
            "Paris agrees.\nResults vary.",
        ),
        ("Results vary.", "the results vary .", "The results vary."),
        (
            "the u.s. did n't win , he said .",
            "he said the u.s. did n't win .",
            "he said the u.s. didn't win.",
        ),
        ("结果很好。", "结 果 很 好 。", None),
    ],
)
def test_output_has_the_sources_casing_and_ordinary_spacing(source, written, expected):
    vocabulary = Vocabulary([*SPECIALS, "the", "results"])
    known = [SPECIALS[BREAK], *tokenize(source)]
    words = [SPECIALS[BREAK] if word == "|" else word for word in written.split()]
    ids = vocabulary.encode(known + words)[len(known) :]
    sentences = [Sentence(each, tokenize(each)) for each in split_sentences(source)]
    assert Document(sentences, vocabulary, 100).render(ids) == (expected or source)


def test_baselines_pick_their_sentences():
    example = Example("", {"text": "One is red. Two is blue. Six is green."}, ("Two is blue.",))
    picks = [
        kind(BaselineSettings(sentences=2), Context()).summarize([example])
        for kind in (Lead, Last, Oracle)
    ]
    assert picks == [
        ["One is red.\nTwo is blue."],
        ["Two is blue.\nSix is green."],
        ["Two is blue."],
    ]
    with pytest.raises(UserError, match="reference"):
        Oracle(BaselineSettings(), Context()).summarize([Example("", example.sections)])

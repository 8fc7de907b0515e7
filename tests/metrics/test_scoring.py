import pytest
import torch

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.text import split_sentences
from swarmsum.errors import UserError
from swarmsum.metrics.scoring import OF_SOURCES, Scoring, totals


def example(*references, source=""):
    return Example("", {"source": source}, references)


@pytest.fixture(scope="module")
def outputs():
    """Real papers' first sentences, with an empty prediction and a second reference among them."""
    examples = Dataset("aclsum").splits["validation"][:12]
    predictions = ["\n".join(split_sentences(each.source)[:2]) for each in examples]
    examples[1] = example(*examples[1].references, predictions[1][:90])
    return ["", *predictions[1:]], examples


def measured(name, predictions, examples, **settings):
    return Scoring(metrics=[name], **settings).ready().measure(predictions, examples)[name]


def test_length_and_repetition():
    scores = totals(Scoring().measure(["a b c a b c", ""], [example("a")] * 2))
    assert (scores["words"], scores["repeated-trigrams"]) == (3, 12.5)


def test_what_the_source_does_not_have():
    source = "In Paris, 1,200 people met BERT."
    summary = "Then 1200 people met Bert.\nIn Rome, 7 met."
    scores = totals(Scoring(metrics=list(OF_SOURCES)).measure([summary], [example(source=source)]))
    assert scores["unsupported-names"] == scores["unsupported-numbers"] == 50
    assert scores["novel-unigrams"] == pytest.approx(100 * 4 / 9)
    assert scores["novel-bigrams"] == pytest.approx(100 * 5 / 7)


def test_sentences_copied_whole_whatever_their_case_and_spacing():
    source = "Whales sing , mostly at night . Ants march in lines. Birds flock."
    summaries = ["whales sing, mostly at night.\nAnts march.", "Birds flock. Fish do too. Bees."]
    measures = Scoring(metrics=["copied-sentences"]).measure(
        summaries, [example(source=source)] * 2
    )
    assert totals(measures)["copied-sentences"] == 40
    tokenized = example(source="it is n't 5 . , he said . so be it .")
    measures = Scoring(metrics=["copied-sentences"]).measure(["it isn't 5. he said."], [tokenized])
    assert totals(measures)["copied-sentences"] == 100


@pytest.mark.extras
def test_bleu_equals_sacrebleus_corpus_score(outputs):
    import sacrebleu

    predictions, examples = outputs
    firsts, lasts = (
        [each.references[at].replace("\n", " ") for each in examples] for at in (0, -1)
    )
    expected = sacrebleu.corpus_bleu([p.replace("\n", " ") for p in predictions], [firsts, lasts])
    ours = measured("bleu", predictions, examples)
    assert ours.total() == pytest.approx(expected.score) and ours.each()[0] == 0


@pytest.mark.extras
def test_meteor_by_its_formula(wordnet):
    # Of 4 words and 5, a word, a stem and a synonym match, in two runs.
    precision, recall, penalty = 3 / 4, 3 / 5, 0.5 * (2 / 3) ** 3
    expected = 100 * (1 - penalty) * precision * recall / (0.9 * precision + 0.1 * recall)
    examples = [example("no match", "the dogs chased my auto")] * 2
    scores = measured("meteor", ["The dog and car", ""], examples).each()
    assert scores.tolist() == pytest.approx([expected, 0])


@pytest.mark.extras
def test_bertscore_by_its_formula(checkpoints):
    from transformers import AutoModel, AutoTokenizer

    folder = checkpoints["bert"]
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)

    def f1(*pair):
        tokens = [torch.tensor([tokenizer(text).input_ids]) for text in pair]
        ours, theirs = (torch.nn.functional.normalize(model(t)[0][0], dim=1) for t in tokens)
        cosines = ours @ theirs.T
        precision, recall = cosines.amax(1)[1:-1].mean(), cosines.amax(0)[1:-1].mean()
        return (200 * precision * recall / (precision + recall)).item()

    predictions = ["we show that", "", "the a b uses 7 ."]
    examples = [example("that needs x", "we show"), example("we"), example("b ignores")]
    expected = [max(f1(predictions[0], each) for each in examples[0].references), 0]
    expected.append(f1(predictions[2], "b ignores"))
    how = {"model": folder, "layer": 1}
    ours = measured("bertscore", predictions, examples, bertscore=how)
    assert ours.each().tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.extras
def test_bertscores_layer_is_recorded_or_asked_for():
    assert Scoring(metrics=["bertscore"]).ready().bertscore.layer == 17
    with pytest.raises(UserError, match=r"set bertscore\.layer"):
        Scoring(metrics=["bertscore"], bertscore={"model": "mine"}).ready()

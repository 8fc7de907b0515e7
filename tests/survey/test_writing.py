import itertools
import json
import re

import lxml.html
import numpy as np
import pytest
from markdown_it import MarkdownIt

from swarmsum.survey.articles.article import MARK, CitingSentence
from swarmsum.survey.clustering.cluster import Cluster
from swarmsum.survey.clustering.merging import merged
from swarmsum.survey.clustering.quality import quality
from swarmsum.survey.formats import FORMATS
from swarmsum.survey.found import Found
from swarmsum.survey.index import Hit, Index
from swarmsum.survey.phrases import Phrase
from swarmsum.survey.selection import DUPLICATE, choose
from swarmsum.survey.settings import WritingSettings
from swarmsum.survey.standalone import stands_alone, without_connective
from swarmsum.survey.terms import terms_of
from swarmsum.survey.topics import topics
from swarmsum.survey.vectors import Vectors
from swarmsum.survey.writer import CLUSTERERS, Writer
from tests import command
from tests.survey.jats import MARKUP, TOPICS


@pytest.fixture(scope="module")
def write(wheat):
    writer = Writer(Index(wheat))
    return lambda query="wheat", **values: writer.write(query, WritingSettings(**values))


def sentences(survey):
    return [each for section in survey.sections for each in section.sentences]


def found_of(*texts, scores=None, sections=None):
    hits = [
        Hit(str(n), CitingSentence(text, [], sections[n] if sections else "other", 1, 1), score)
        for n, (text, score) in enumerate(zip(texts, scores or [1] * len(texts), strict=True))
    ]
    return Found("query", hits, "", standalone=False)


@pytest.mark.parametrize("clusterer", CLUSTERERS)
def test_each_clusterer_finds_the_planted_topics(write, clusterer):
    survey = write(clusterer=clusterer, merging="none", section_sentences=10)
    labels = {section.label.lower() for section in survey.sections}
    # k-means makes 25 clusters, whatever the data holds.
    assert labels >= set(TOPICS) if clusterer == "k-means" else labels == set(TOPICS)
    for section in survey.sections:
        assert any(section.label.lower() in each.text for each in section.sentences)
    assert len(sentences(write(clusterer=clusterer, share=0.1))) == 14


def test_without_proportions_the_best_sentences_are_put_under_their_headings(write):
    values = {"ranking": "coverage", "proportional": False, "merging": "none", "share": 0.1}
    one, other = (write(clusterer=name, **values) for name in ("lingo", "suffix-tree"))
    chosen = [{(e.id, e.paragraph, e.position) for e in sentences(s)} for s in (one, other)]
    assert chosen[0] == chosen[1] and len(chosen[0]) == 14
    assert {section.label.lower() for section in other.sections} == set(TOPICS)
    assert all(s.label.lower() in each.text for s in other.sections for each in s.sentences)


def test_other_findings_count_only_the_sentences_under_no_heading():
    found = found_of("rust spreads", "rust kills", "seeds sleep", "roots drink", "leaves fall")
    rust = Cluster(Phrase("rust", ("rust",), frozenset({0, 1})), frozenset({0, 1}))
    values = {"share": 1.0, "proportional": False}
    counts = {s.label: len(s.rows) for s in choose(found, [rust], WritingSettings(**values))}
    assert counts == {"Rust": 2, "Other findings": 3}


def test_coverage_takes_what_many_say_and_then_what_is_missing():
    common = [f"wheat needs rain {word}" for word in ("now", "here", "always")]
    found = found_of("nobody else says this", *common, "oats like cold feet", "oats like cold air")
    (section,) = choose(found, [], WritingSettings(ranking="coverage", words=8))
    assert [found.texts[row].split()[0] for row in section.chosen] == ["wheat", "oats"]


def test_citations_are_renumbered_into_one_bibliography(write):
    survey = write()
    titles = {entry.number: entry.title for entry in survey.references}
    assert len(set(titles.values())) == len(titles) == 9
    cited = [re.search(r"as (no\d) has it \[(\d)\]\.$", e.text).groups() for e in sentences(survey)]
    assert all(titles[int(number)].endswith(name) for name, number in cited)
    assert list(dict.fromkeys(int(number) for _, number in cited)) == list(range(1, 10))


@pytest.mark.parametrize("words", [1, 100, 400])
def test_a_word_count_is_met_within_half_a_sentence(write, words):
    lengths = [len(each.text.split()) - 1 for each in sentences(write(words=words))]
    assert abs(sum(lengths) - words) <= max(lengths) / 2 or len(lengths) == 1


def test_section_weights_decide_where_sentences_come_from(write):
    def origins(**values):
        return {each.section for each in sentences(write(share=0.05, **values))}

    assert origins() == {"results"} and origins(introduction_weight=1.0) == {"introduction"}
    assert origins(location=False) == {"results", "introduction"}


def test_mmr_is_the_papers_formula_and_skips_duplicates():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.choice(30, 6, replace=False)) for _ in range(40)]
    found = found_of(*texts, *texts[:20], scores=rng.uniform(0.5, 1, 60).tolist())
    (section,) = choose(found, [], WritingSettings(location=False))
    cosine, expected = (found.vectors @ found.vectors.T).toarray(), []

    def repeated(row):
        return max((cosine[row, other] for other in expected), default=0)

    for _ in range(12):
        fresh = (row for row in range(60) if repeated(row) <= DUPLICATE)
        expected.append(max(fresh, key=lambda r: 0.7 * found.relevance[r] - 0.3 * repeated(r)))
    assert section.chosen == expected
    (everything,) = choose(found, [], WritingSettings(share=1.0))
    assert len({found.texts[row] for row in everything.chosen}) == len(everything.chosen) <= 40


def test_tf_idf_ranks_by_mean_weight():
    found = found_of("wheat oats", "wheat rye barley millet", "wheat oats", "wheat")
    (section,) = choose(found, [], WritingSettings(ranking="tf-idf", share=0.25))
    assert section.chosen == [1]
    assert found.mean_weights[0] == pytest.approx((np.log(1.01) + np.log(2.01)) / 2)


def clusters_of(*labels):
    rows = [frozenset({2 * n, 2 * n + 1}) for n in range(len(labels))]
    return [Cluster(Phrase(t, tuple(terms_of(t)), r), r) for t, r in zip(labels, rows, strict=True)]


def test_labels_merge_by_their_vectors_apart_from_the_querys_words():
    vectors = Vectors(
        ["car", "auto", "tree", "red"], np.array([[1, 0], [1, 0.1], [0, 1], [9, 9]]), 0
    )
    found = merged(
        clusters_of("red car", "auto", "red tree"), {"red"}, "word2vec", 0.85, lambda: vectors
    )
    assert [(each.heading, len(each.rows)) for each in found] == [
        ("Auto and red car", 4),
        ("Red tree", 2),
    ]


@pytest.mark.extras
def test_labels_merge_by_wordnet(wordnet, write):
    found = merged(clusters_of("automobiles", "cars", "trees"), set(), "wordnet", 0.85, None)
    assert [each.heading for each in found] == ["Automobiles and cars", "Trees"]
    few, many = (write(merging="both", merge_above=each).clustering for each in (0.05, 1.0))
    assert few["clusters"] < many["clusters"]


def test_cluster_indices_on_a_case_worked_by_hand():
    found, side = found_of("a1", "a2", "b1", "b2"), 0.5**0.5
    assert quality(found, clusters_of("one", "other")) == pytest.approx(
        {"davies_bouldin": 2 * side, "separation_to_compactness": 1 / side}
    )


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("However, wheat is grown on every continent but one _.", True),
        ("It is known that wheat is grown on every continent _.", True),
        ("It is grown on every continent but the coldest _.", False),
        ("This explains why wheat is grown on every continent _.", False),
        ("In wheat we found the same as in all other grasses _.", False),
        ("Wheat is grown on every continent but one (Fig. 2) _.", False),
        ("Wheat is grown on every continent as in the following _:", False),
    ],
)
def test_sentences_that_lean_on_their_article_are_known(text, stands):
    text = without_connective(text.replace("_", MARK))
    assert stands_alone(CitingSentence(text, [], "introduction", 1, 1)) == stands
    assert not text.startswith(("However", "wheat"))


def test_any_small_search_gives_a_survey(write):
    for clusterer, retrieved in itertools.product(CLUSTERERS, [1, 2, 3, 5, 9]):
        survey = write("leaf rust", clusterer=clusterer, retrieved=retrieved, share=1.0)
        assert 1 <= len(sentences(survey)) <= retrieved
        assert all(form.render(survey) for form in FORMATS.values())


def test_an_empty_result_says_so(write):
    for form in "markdown", "html":
        assert "No citing sentence matches" in FORMATS[form].render(write("sorghum"))
    assert json.loads(FORMATS["json"].render(write("")))["sections"] == []


def test_markup_stays_text_in_every_format(write):
    survey = write("barley <script>alert(1)</script>\x1b")
    rendered = {name: form.render(survey) for name, form in FORMATS.items()}
    for page in rendered["html"], MarkdownIt().render(rendered["markdown"]):
        tree = lxml.html.fromstring(page)
        assert tree.text_content().count(MARKUP) >= 2 and not tree.xpath("//script | //em")
        links = [link for link in tree.xpath("//a/@href") if not link.startswith("#")]
        assert links == ["https://doi.org/10.1000/%22%3E%3Cb%3E%28odd%29"]
    depths = list(itertools.accumulate((c == "{") - (c == "}") for c in rendered["bibtex"]))
    assert depths[-1] == 0 and depths.count(0) == len("@article}\n") and r"\%" in rendered["bibtex"]
    assert json.loads(rendered["json"])["sections"][0]["sentences"][0]["title"] == MARKUP


def test_topics_and_phrases(wheat):
    found = topics(Index(wheat), 3, 3)
    assert {each["phrase"] for each in found["phrases"]} == set(TOPICS)
    for name in TOPICS:
        assert any({*name.split()} <= {*topic["words"]} for topic in found["topics"])


@pytest.mark.extras
def test_the_commands_on_the_embedded_corpus(tmp_path):
    arguments = "survey", "write", "aclsum", "machine translation"
    survey = json.loads(command.swarmsum(*arguments, "--json", "--out", tmp_path / "a.bib")[0])
    assert "Neural machine translation" in [section["label"] for section in survey["sections"]]
    first = survey["sections"][0]["sentences"][0]
    assert first["doi"] is None and first["url"] == f"https://aclanthology.org/{first['id']}/"
    assert (tmp_path / "a.bib").read_text().count("\n}\n") == len(survey["references"])
    assert "clusterer: should be" in command.swarmsum(*arguments, "--clusterer", "x", status=2)[1]
    assert "Commonest phrases" in command.swarmsum("survey", "topics", "aclsum")[0]

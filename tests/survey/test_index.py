import gzip
import json
import shutil

import psutil
import pytest

from swarmsum.errors import UserError
from swarmsum.survey import indexing
from swarmsum.survey.index import Index
from swarmsum.survey.indexing import add
from swarmsum.survey.retrieval import retrieve
from tests import command
from tests.survey.jats import article, cite, wheat_article, write_corpus
from tests.waiting import is_alive, wait_for


def content(folder):
    return sorted((hit.article, hit.sentence) for hit in Index(folder).search("wheat", 10_000))


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
def test_an_archive_gives_what_its_folder_does(wheat, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "articles", kind, wheat.parent / "articles")
    assert add([archive], tmp_path / "index").added == 13
    assert content(tmp_path / "index") == content(wheat) and len(content(wheat)) == 12 * 12


def test_additions_skip_what_is_known_and_report_what_is_damaged(wheat, tmp_path):
    index, more = shutil.copytree(wheat, tmp_path / "index"), write_corpus(tmp_path / "more", 2)
    (more / "retyped.xml").write_bytes(wheat_article(3).replace(b"wheat.3", b"WHEAT.3"))
    (more / "new.xml.gz").write_bytes(gzip.compress(wheat_article(50)))
    (more / "twin.xml").write_bytes(wheat_article(50) + b"\n")
    (more / "cut.xml").write_bytes(wheat_article(51)[:900])
    (more / "page.xml").write_text("<html><article>No.</article></html>")
    (more / "cut.zip").write_bytes(b"PK\x03\x04")
    (more / "notes.txt").write_text("mine")
    with pytest.warns(UserWarning) as caught:
        tally = add([str(more)], index)
    assert (tally.added, tally.known, tally.damaged, tally.articles) == (1, 5, 3, 14)
    said = " ".join(str(each.message) for each in caught)
    assert "cut.xml is skipped: it isn't well-formed" in said and "holds no JATS article" in said
    assert len(content(index)) == 13 * 12


def test_mistakes_leave_everything_as_it_was(wheat, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    articles = str(wheat.parent / "articles")
    for paths, to, message in [
        ([articles], tmp_path, "holds other files"),
        (["nowhere"], tmp_path / "index", "no such file"),
        ([str(tmp_path)], tmp_path / "index", "no article could be read"),
    ]:
        with pytest.raises(UserError, match=message):
            add(paths, to)
    assert [each.name for each in tmp_path.iterdir()] == ["notes.txt"]
    newer = shutil.copytree(wheat, tmp_path / "newer")
    (newer / "index.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="upgrade swarmsum"):
        add([articles], newer)


def test_an_interrupted_index_holds_whole_articles_and_is_finished(wheat, tmp_path, monkeypatch):
    store, stored = indexing.Writer._store, []

    def interrupted(*arguments):
        stored.append(store(*arguments))
        if len(stored) == 7 * 13 + 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(indexing, "_ARTICLES_A_COMMIT", 5)
    monkeypatch.setattr(indexing.Writer, "_store", interrupted)
    with pytest.raises(KeyboardInterrupt):
        add([str(wheat.parent / "articles")], tmp_path)
    assert len(content(tmp_path)) == 5 * 12
    with pytest.warns(UserWarning, match="was interrupted"):
        assert Index(tmp_path).vectors.of(["wheat"]).any()
    assert add([str(wheat.parent / "articles")], tmp_path).added == 8
    assert content(tmp_path) == content(wheat)


@pytest.mark.extras
def test_a_killed_command_leaves_no_process_and_is_finished_by_the_same(tmp_path):
    arguments = "survey", "index", write_corpus(tmp_path / "a", 2000), "--to", tmp_path / "index"
    with command.start(*arguments) as process:
        assert process.stderr.readline() == "500 articles\n"
        children = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: not any(is_alive(child.pid) for child in children))
    tally = json.loads(command.swarmsum(*arguments, "--json")[0])
    assert 0 < tally["added"] <= 1501 and (tally["articles"], tally["sentences"]) == (2001, 24001)


def test_a_query_is_words_and_never_syntax(wheat):
    index = Index(wheat)
    rust = index.search("leaf rust", 500)
    assert len(rust) == sum("leaf rust" in sentence.text for _, sentence in content(wheat))
    assert {h.sentence.text for h in index.search('"LEAF": -(rusts*)', 500)} == {
        hit.sentence.text for hit in rust
    }
    assert index.search("leaf rust", 500, without=rust[0].article) != rust
    assert index.search("", 5) == index.search("?!", 5) == index.search("rust barley", 5) == []
    with pytest.raises(UserError, match="the limit is 1,000"):
        index.search("a " * 600, 5)


def test_an_abbreviation_is_followed_only_in_articles_that_name_the_topic(tmp_path):
    texts = ["Leaf rust (LR) is bad", "Leaf rust (LR) is old", "Linear regression (LR) is old"]
    for number, text in enumerate(texts):
        body = f"<p>{text} [{cite(1)}]. LR is there [{cite(1)}].</p>"
        (tmp_path / f"{number}.xml").write_bytes(article(body, f"10.1000/{number}"))
    add([str(tmp_path)], tmp_path / "index")
    hits, short = retrieve(Index(tmp_path / "index"), "leaf rust", 500, None)
    assert short == "LR" and sorted(hit.article[-1] for hit in hits) == [*"0011"]

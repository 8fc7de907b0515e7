import gzip
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.data.corpus import Corpus
from swarmsum.data.vectors import vectors_for
from swarmsum.data.vocabulary import BREAK
from swarmsum.errors import UserError
from swarmsum.models.base import Context
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.glove import cooccurrences, glove_vectors
from swarmsum.models.neural.recurrent import PointerSettings
from swarmsum.models.recurrent_models import PointerGenerator
from tests.models.test_summarizers import split_of
from tests.toy_data import NOUNS, VERBS

TEXT = "the 1 2\n. . . 3 4\nCafé -5e-1 6\nThe 7 8\n"
ROWS = [("the", 1, 2), ("._._.", 3, 4), ("Café", -0.5, 6)]
BINARY = b"3 2\n" + b"".join(f"{w} ".encode() + np.float32(v).tobytes() + b"\n" for w, *v in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", TEXT.encode()),
        ("glove.txt.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("word2vec.vec", f"\ufeff4 2\n{TEXT}\n".replace("\n", " \r\n").encode()),
        ("word2vec.bin", BINARY),
    ],
)
def test_every_format_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = vectors_for(["café", "The", "absent", ". . ."], tmp_path / name)
    assert found.tolist() == [[-0.5, 6], [1, 2], [0, 0], [3, 4]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"the 1 2\ncat 1\n", "line 2"),
        ("a.txt", b"the 1,5 2\n", "line 1"),
        ("a.txt", b"", "line 1"),
        ("a.txt", b"dog 1 2\n", "none of"),
        ("a.bin", BINARY[:-6], "not a whole file"),
    ],
)
def test_a_bad_vector_file_says_where(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        vectors_for(["the", "cat"], tmp_path / name)


def test_a_model_starts_from_the_files_vectors_at_its_own_width(papers, tmp_path):
    (tmp_path / "v.txt").write_text(
        "parser 1 0 0 0 0\ntagger 1 0 0 0 0\nuses 0 0 0 0 1\nneeds 0 0 1 0 0"
    )
    values = {
        "embeddings": "file",
        "vectors": str(tmp_path / "v.txt"),
        "embedding_size": 3,
        "epochs": 0.0,
    }
    model = PointerGenerator(PointerSettings(**values), Context())
    model.fit(split_of(papers, "train"))
    rows = model.network.embedding.words.weight[
        model.vocabulary.encode(["parser", "tagger", "uses", "needs"])
    ]
    gaps = torch.cdist(rows, rows)[0].tolist()
    assert gaps[1] == 0 and gaps[2] == pytest.approx(gaps[3]) and gaps[2] > 0.5


@given(st.lists(st.sampled_from([BREAK, 4, 5, 6, 9]), min_size=6, max_size=40))
def test_cooccurrences_are_those_of_a_plain_count(tokens):
    expected = Counter()
    for i, first in enumerate(tokens):
        for gap, second in enumerate(tokens[i + 1 : i + 6], 1):
            if BREAK not in tokens[i : i + gap + 1] and max(first, second) < 8:
                expected[first, second] += 1 / gap
                expected[second, first] += 1 / gap
    found = cooccurrences(np.array(tokens), 8).toarray()
    assert found == pytest.approx(
        np.array([[expected[a, b] for b in range(8)] for a in range(8)]), abs=1e-4
    )


def test_glove_puts_words_of_a_kind_together(papers):
    corpus = Corpus.of(split_of(papers, "train"))
    vocabulary = corpus.vocabulary(100, 3)
    vectors = glove_vectors(corpus, len(vocabulary), 8)[vocabulary.encode(NOUNS + VERBS)]
    gaps = np.linalg.norm(vectors[:, None] - vectors, axis=2) + 99 * np.eye(13)
    assert np.mean((gaps.argmin(axis=1) < 8) == (np.arange(13) < 8)) > 0.9


@pytest.mark.extras
def test_pieces_are_averaged_into_words_also_past_the_window(checkpoints, monkeypatch):
    from swarmsum.models.neural.contextual import Contextual

    module = Contextual(checkpoints["bert"], 4, tuned=False).eval()
    short, long = ["", "we", "abc", "."], ["the", "parser"] * 30
    found = module.encode([short, long])
    states = module.encoder(**module.tokenizer("we abc .", return_tensors="pt"))[0][0]
    expected = torch.stack([torch.zeros(8), states[1], states[2:5].mean(0), states[5]])
    torch.testing.assert_close(found[0], expected)
    assert found[1].shape == (60, 8) and found[1].abs().sum(1).min() > 0

    source = Source(torch.zeros(2, 60), [short, long])
    first, again = module(source), Contextual(checkpoints["bert"], 4, tuned=False)
    monkeypatch.delattr(Contextual, "encode")
    again.project = module.project
    assert again(source).equal(first)


@pytest.mark.extras
def test_with_contextual_embeddings_the_decoder_sees_no_later_token(checkpoints, papers):
    values = {"embeddings": "contextual", "encoder": checkpoints["bert"], "tune_encoder": True}
    model = PointerGenerator(PointerSettings(**values, epochs=0.1), Context())
    model.fit(split_of(papers, "train"))
    network, losses = model.network.eval(), []
    plain = network.head.losses
    network.head.losses = lambda *parts: losses.append(plain(*parts)) or losses[-1]
    source = Source.of([np.array([BREAK, 4, 5, 6])], "cpu")
    for target in [4, 5, 6, 7], [4, 5, 9, 8]:
        network.loss(Source(source.ids, [["", "we", "show", "that"]]), torch.tensor([target]), 0)
    torch.testing.assert_close(losses[0][0, :2], losses[1][0, :2])
    assert losses[0][0, 2] != losses[1][0, 2]

"""Each model from a study through its export to summaries."""

import json
import os
import subprocess
import sys

import pytest

import swarmsum
from swarmsum.data.dataset import Dataset
from swarmsum.experiments.export import export, train
from tests.command import ROOT
from tests.in_process import run_in_process
from tests.toy_data import write_riddles

RECURRENT = {
    "embedding_size": 16,
    "hidden_size": 16,
    "epochs": 8,
    "learning_rate": 0.02,
    "dropout": 0,
}
SEE = {
    "attention": "additive",
    "input_feeding": True,
    "tie_embeddings": False,
    "prefix_bias": False,
}
TRANSFORMER = {
    "embedding_size": 32,
    "heads": 2,
    "feed_forward_size": 32,
    "epochs": 20,
    "dropout": 0,
}
TRANSFORMER |= {"learning_rate": 0.01, "encoder_layers": 1, "decoder_layers": 1}
COPYING = {
    "pointer-generator": ("pointer-generator", RECURRENT),
    "see-et-al": ("pointer-generator", RECURRENT | SEE | {"epochs": 14}),
    "pointer-network": ("pointer-generator", RECURRENT | {"copying": "only", "cell": "gru"}),
    "glove": ("pointer-generator", RECURRENT | {"embeddings": "glove"}),
    "transformer": ("transformer", TRANSFORMER),
    "selector": ("selector", {"words": 7}),
    "select-rewrite": ("select-rewrite", RECURRENT),
    "trimmer": ("trimmer", RECURRENT | {"epochs": 4}),
    "source-wording": ("pointer-generator", RECURRENT | {"wording": "source"}),
}
WRITING = {
    "lstm-attention": (
        "lstm-attention",
        RECURRENT | {"hidden_size": 32, "learning_rate": 0.01, "epochs": 20},
    ),
    "coverage": ("coverage", RECURRENT | {"cell": "gru", "epochs": 16}),
    "plain-transformer": ("transformer", TRANSFORMER | {"copying": "none", "epochs": 14}),
}
VARIATIONS = {"see-et-al", "pointer-network", "glove", "coverage", "plain-transformer"}
VARIATIONS |= {"source-wording"}


def cases(names):
    return [pytest.param(name, marks=[pytest.mark.extras] * (name in VARIATIONS)) for name in names]


@pytest.fixture
def summaries_of(papers, tmp_path, monkeypatch):
    """Runs a study of one trial. Gives the exported model's test summaries, and the references."""
    run_in_process(monkeypatch)

    def run(model, space, papers=papers):
        study = {
            "data": papers,
            "model": model,
            "space": space,
            "budget": {"trials": 1},
            "threads": 1,
        }
        study |= {"search": {"fresh_seeds": 1, "early_stopping": False, "train_examples": 8}}
        result = swarmsum.run(study, tmp_path / "run")
        export(tmp_path / "run", tmp_path / "exported")
        loaded = swarmsum.load((tmp_path / "exported").rename(tmp_path / "model"))
        seen, unseen = (Dataset(str(papers)).splits[name] for name in ("validation", "test"))
        assert loaded.summarize([each.source for each in seen])[0] == result.sample.summary
        assert loaded.summarize([""]) == [""]
        return loaded.summarize([each.source for each in unseen]), [
            each.references[0] for each in unseen
        ]

    return run


@pytest.fixture(scope="module")
def riddles(tmp_path_factory):
    return write_riddles(tmp_path_factory.mktemp("riddles"))


@pytest.mark.parametrize("name", cases(COPYING))
def test_it_learns_to_copy_a_sentence_with_a_word_that_it_has_never_seen(summaries_of, name):
    summaries, references = summaries_of(*COPYING[name])
    assert sum(map(str.__eq__, summaries, references)) >= 9


@pytest.mark.parametrize("name", cases(WRITING))
def test_without_copying_it_learns_to_answer_in_other_words(summaries_of, riddles, name):
    model, space = WRITING[name]
    summaries, references = summaries_of(model, space | {"min_length": 1}, riddles)
    assert summaries == references


@pytest.mark.extras
@pytest.mark.parametrize(
    "features",
    [
        {"entities": "merge"},
        {"entities": "tag"},
        {"embeddings": "contextual"},
        {"embeddings": "contextual", "tune_encoder": True},
    ],
    ids=str,
)
def test_entities_and_contextual_embeddings(summaries_of, checkpoints, features):
    paths = {"entity_model": checkpoints["spacy"], "encoder": checkpoints["bert"], "min_length": 1}
    summaries, references = summaries_of("pointer-generator", RECURRENT | paths | features)
    assert sum(map(str.__eq__, summaries, references)) >= 9


@pytest.mark.extras
@pytest.mark.parametrize(("kind", "rank"), [("t5", 0), ("t5", 8), ("gpt", 0), ("gpt", 8)])
def test_a_pretrained_model_is_tuned_and_loads_in_transformers(
    summaries_of, checkpoints, tmp_path, kind, rank
):
    import transformers

    space = {"checkpoint": checkpoints[kind], "lora_rank": rank, "epochs": 4, "learning_rate": 0.01}
    summaries, _ = summaries_of(
        "pretrained",
        space | {"beam_size": 1, "min_length": 0, "max_length": 8, "max_summary_tokens": 24},
    )
    assert all(summary.startswith("we show that") for summary in summaries)
    plain = (
        transformers.AutoModelForSeq2SeqLM if kind == "t5" else transformers.AutoModelForCausalLM
    )
    tuned, loading = plain.from_pretrained(tmp_path / "model", output_loading_info=True)
    assert not any(loading.values())
    assert tuned.num_parameters() == plain.from_pretrained(checkpoints[kind]).num_parameters()


@pytest.mark.extras
def test_a_pretrained_model_only_decodes_and_fits_any_source(checkpoints, papers, tmp_path):
    from safetensors.torch import load_file

    space = {"checkpoint": checkpoints["gpt"], "epochs": 0, "prompt": "{x} {source} :"}
    train({"data": papers, "model": "pretrained", "space": space}, tmp_path)
    before, after = (
        load_file(f"{folder}/model.safetensors") for folder in (checkpoints["gpt"], tmp_path)
    )
    assert all(before[name].equal(after[name]) for name in before)
    model, texts = swarmsum.load(tmp_path), ["The parser. " * 500, "We </s> show."]
    assert model.summarize(texts) == [model.summarize([text])[0] for text in texts]


@pytest.mark.extras
@pytest.mark.parametrize("backend", ["torch", "tensorflow"])
def test_the_keras_model_learns_on_either_backend(riddles, tmp_path, backend):
    space = {
        "epochs": 15,
        "batch_size": 16,
        "max_summary_tokens": 10,
        "hidden_size": 16,
        "embedding_size": 16,
        "learning_rate": 0.02,
        "dropout": 0,
    }
    study = {"data": str(riddles), "model": "keras-lstm", "space": space, "budget": {"trials": 1}}
    study["threads"] = 1
    study["search"] = {"fresh_seeds": 1, "train_examples": 8, "early_stopping": False}
    code = f"""
import json, pathlib, swarmsum
from swarmsum.experiments.export import export
result = swarmsum.run({study!r}, "run", workers=1)
export(pathlib.Path("run"), pathlib.Path("model"))
rows = [json.loads(line) for line in open({str(riddles / "val.jsonl")!r})]
padding = ["uses " * 30]
summaries = swarmsum.load("model").summarize([row["source"] for row in rows] + padding)[:-1]
assert summaries[0] == result.sample.summary
assert __import__("keras").backend.backend() == {backend!r}
print(json.dumps([summaries, [row["summary"] for row in rows]]))
"""
    environment = os.environ | {
        "KERAS_BACKEND": backend,
        "KERAS_HOME": str(tmp_path),
        "PYTHONPATH": str(ROOT),
    }
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    summaries, references = json.loads(output)
    assert summaries == [reference.lower() for reference in references]


def test_the_keras_model_needs_only_the_public_names():
    import ast

    tree = ast.parse((ROOT / "swarmsum/models/keras_lstm.py").read_text())
    imports = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and "swarmsum" in node.module
    ]
    assert {node.module for node in imports} == {"swarmsum.models"}
    assert all(
        name.name in sys.modules[node.module].__all__ for node in imports for name in node.names
    )

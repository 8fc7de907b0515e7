import json
import re
import socket
import subprocess
import sys
from collections import Counter

import pytest

import swarmsum
from swarmsum.errors import UserError
from swarmsum.experiments.export import export
from swarmsum.experiments.workers import shipping
from swarmsum.experiments.yaml_text import to_yaml
from tests.command import ROOT
from tests.experiments.runs import essence
from tests.toy_data import NOUNS, write_papers


@pytest.mark.extras
def test_a_study_outlives_a_node_and_equals_a_local_one(tmp_path):
    driver = tmp_path / "driver"
    driver.mkdir()
    write_papers(driver / "papers")
    rows = (f"{noun} {number % 3} {number % 5} {number}\n" for number, noun in enumerate(NOUNS))
    (driver / "vectors.txt").write_text("".join(rows))
    space = {"hidden_size": 16, "embedding_size": 16, "epochs": 6}
    study = {
        "data": "papers",
        "model": "pointer-generator",
        "space": space | {"embeddings": "file", "vectors": "vectors.txt"},
        "budget": {"trials": 5},
        "search": {"finalists": 2, "fresh_seeds": 1, "early_stopping": False},
        "threads": 1,
        "repeatable": 2,
        "faults": {"checkpoint_minutes": 0.002},
    }
    (driver / "study.yaml").write_text(to_yaml(study))
    scenario = [ROOT / "tests/isolated", sys.executable, "-m", "tests.experiments.two_nodes"]
    ended = subprocess.run([*scenario, tmp_path], cwd=ROOT, capture_output=True, timeout=600)
    assert ended.returncode == 0, ended.stderr.decode()
    said = json.loads(ended.stdout)

    assert "error: device cuda: the cluster has no GPU" in said["gpu"]
    assert "error: no node has the 2 CPU(s)" in said["cpus"]
    assert "2 worker(s)" in said["progress"] and "Traceback" not in said["progress"]
    assert re.search(r"trial \d: its worker .*; trying again", said["progress"])
    sent = Counter(re.findall(r"Sent (\S+) .* to node (\w+)", said["progress"]))
    assert set(sent.values()) == {1} and sum(name == "vectors.txt" for name, _ in sent) == 2

    swarmsum.run(driver / "study.yaml", tmp_path / "local", overrides=["faults={}"])
    assert essence(driver / "run") == essence(tmp_path / "local")
    export(driver / "run", tmp_path / "model")
    sample = json.loads(said["result"])["samples"][0]
    assert swarmsum.load(tmp_path / "model").summarize([sample["source"]]) == [sample["summary"]]


@pytest.mark.extras
def test_an_address_where_nothing_answers_is_refused_at_once(study, tmp_path):
    with socket.socket() as closed, pytest.raises(UserError, match="start the cluster first"):
        closed.bind(("127.0.0.1", 0))
        swarmsum.run(study, tmp_path / "run", ray=f"127.0.0.1:{closed.getsockname()[1]}")
    assert "ray" not in sys.modules


def test_files_and_folders_are_copied_whole_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "_CHUNK", 4)
    files = {"empty": b"", "inner/even": b"12345678", "odd": b"123456789"}
    for name, content in files.items():
        (tmp_path / "from" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "from" / name).write_bytes(content)
    for source, target in ("from", "to/folder"), ("from/odd", "to/file"):
        shipping.copy(shipping.here, tmp_path / source, shipping.here, tmp_path / target)
    assert {name: (tmp_path / "to/folder" / name).read_bytes() for name in files} == files
    assert (tmp_path / "to/file").read_bytes() == files["odd"]
    assert sorted(each.name for each in (tmp_path / "to").iterdir()) == ["file", "folder"]

"""Against a server of our own on loopback, which answers as the Hub and GitHub document."""

import hashlib
import io
import json
import threading
import zipfile
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from swarmsum.data import homes
from swarmsum.data.dataset import Dataset
from swarmsum.data.fetch import fetch
from swarmsum.errors import UserError
from tests.data.savers import FRAME

REPOSITORY = "/datasets/abisee/cnn_dailymail"
SHARDS = {
    f"3.0.0/{split}-00000-of-00001.parquet": FRAME[row : row + 1].to_parquet()
    for row, split in enumerate(["train", "validation", "test"])
}
TRAIN, _, TEST = (f"{REPOSITORY}/resolve/main/{name}" for name in SHARDS)


def listing():
    entries = []
    for path, content in SHARDS.items():
        lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 1}
        entries.append({"type": "file", "path": path, "oid": "0", "size": len(content), "lfs": lfs})
    return json.dumps(entries).encode()


def repository_zip():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for split in "train", "val", "test":
            for name, inner in ("cspubsum", split), ("mixsub", f"AABS/{split}"):
                path = f"repository-c268/{homes.HOMES[name].folder}/{inner}/{name}-{split}.txt"
                archive.writestr(path, f"A text for {split}.\n@highlight Short")
    return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, server = self.path.partition("?")[0], self.server
        server.requests[path] += 1
        content = server.files[path]
        fault = server.faults[path].pop() if server.faults.get(path) else None
        self.send_response(503 if fault == "busy" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[:10], "altered": content[::-1]}.get(fault, content))

    def log_message(self, *details):
        pass


@pytest.fixture
def home(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.faults = Counter(), {}
        server.files = {f"{REPOSITORY}/resolve/main/{name}": each for name, each in SHARDS.items()}
        server.files[f"/api{REPOSITORY}/tree/main/3.0.0"] = listing()
        server.files["/a.zip"] = repository_zip()
        for name in "cspubsum", "mixsub":
            monkeypatch.setitem(
                homes.HOMES, name, replace(homes.HOMES[name], url=f"{address}/a.zip")
            )
        for name, value in (
            ("HF_ENDPOINT", address),
            ("no_proxy", "*"),
            ("SWARMSUM_CACHE", tmp_path),
        ):
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ids_in(name):
    return {split: [each.id for each in found] for split, found in Dataset(name).given.items()}


def test_faults_are_retried_and_a_study_then_names_the_set(home):
    home.faults[TRAIN] = ["busy", "cut", "altered"]
    fetch("cnn-dailymail")
    fetch("cnn-dailymail")
    assert ids_in("cnn-dailymail") == {"train": ["n0"], "validation": ["n1"], "test": ["n2"]}
    assert (home.requests[TRAIN], home.requests[TEST]) == (4, 1)


def test_a_failed_fetch_leaves_no_set_and_keeps_its_whole_files(home):
    home.faults[TEST] = ["altered"] * 4
    with pytest.raises(ConnectionError, match="after 4 tries"):
        fetch("cnn-dailymail")
    with pytest.raises(UserError, match="run swarmsum data fetch cnn-dailymail"):
        Dataset("cnn-dailymail")
    fetch("cnn-dailymail")
    assert len(ids_in("cnn-dailymail")) == 3 and home.requests[TRAIN] == 1


def test_two_sets_come_from_one_archive_which_must_be_whole(home):
    home.faults["/a.zip"] = ["altered"]
    with pytest.raises(ConnectionError, match="can't unpack"):
        fetch("mixsub")
    for name in "cspubsum", "mixsub":
        fetch(name)
        assert ids_in(name)["validation"] == [f"{name}-val"]
    assert Dataset("mixsub").given["test"][0].columns == {"subject": "AABS"}
    assert home.requests["/a.zip"] == 2

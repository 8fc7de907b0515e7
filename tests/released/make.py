"""Stores a run, a grid, models and an index for later releases to open.

    python -m tests.released.make

Run it once for each new format. What it has written for a release must never change.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import swarmsum
from swarmsum.experiments.export import train
from swarmsum.experiments.folder import FORMAT
from swarmsum.survey.indexing import add
from tests.survey.jats import write_corpus
from tests.toy_data import write_papers

TINY = {"embedding_size": 8, "epochs": 12, "learning_rate": 0.03, "dropout": 0}
MODELS = {
    "pointer-generator": TINY | {"hidden_size": 8},
    "transformer": TINY | {"heads": 2, "feed_forward_size": 8, "encoder_layers": 1},
    "trimmer": TINY | {"hidden_size": 8},
}
STUDY = {"data": "papers", "model": "selector", "threads": 1, "budget": {"trials": 3}}
STUDY["search"] = {"finalists": 1, "fresh_seeds": 1}
GRID = STUDY | {"model": ["lead"], "budget": {"trials": 1}}
TEXT = "The tagger needs a corpus. We show that Zorblat beats the parser. The model uses a metric."


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_papers(Path("papers"), train=60, val=4, test=4)
        for name, study in {"run": STUDY, "grid": GRID}.items():
            Path(f"{name}.yaml").write_text(json.dumps(study))
            swarmsum.run(f"{name}.yaml", name, workers=1)
        swarmsum.export("run", "models/selector")
        for model, space in MODELS.items():
            train({"data": "papers", "model": model, "space": space}, Path("models", model))
        add([str(write_corpus(Path("articles"), 4))], Path("index"))
        for file in Path().rglob("*"):
            if file.suffix in (".json", ".yaml", ".log"):
                file.write_text(file.read_text().replace(f"{scratch}/", ""))
        unwanted = shutil.ignore_patterns("articles", "*.lock")
        shutil.copytree(scratch, Path(__file__).with_name(f"format-{FORMAT}"), ignore=unwanted)


if __name__ == "__main__":
    main()

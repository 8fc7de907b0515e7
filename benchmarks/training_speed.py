"""Training examples a second against OpenNMT-py 3.5.1, at the same sizes, data and threads.

    python -m benchmarks.training_speed --data FOLDER --opennmt VENV/bin/python

Both read the same tokens, in batches of 16 sorted by length. Start-up and the first steps aren't
timed. OpenNMT-py has no bf16 on a CPU, so ours is also shown in fp32.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from swarmsum.data.corpus import Corpus
from swarmsum.data.dataset import Dataset
from swarmsum.data.store import Split
from swarmsum.experiments.registry import model_class
from swarmsum.models.base import Context
from swarmsum.models.devices import fastest_precision

WORDS, BATCH, MAX_SOURCE, MAX_SUMMARY = 4000, 16, 400, 150
# For each model: our settings, theirs, and the variants of theirs to try.
MODELS: dict[str, tuple[dict[str, Any], dict[str, Any], list[dict[str, Any]]]] = {
    # OpenNMT-py's decoder is as wide as both directions of its encoder, so ours is made so too.
    "pointer-generator": (
        {"embedding_size": 64, "hidden_size": 96, "decoder_size": 192, "coverage_start": 0.0},
        {"encoder_type": "brnn", "layers": 1, "hidden_size": 192, "word_vec_size": 64}
        | {"coverage_attn": True, "lambda_coverage": 0.2, "reuse_copy_attn": True, "bridge": True},
        [{"global_attention": kind} for kind in ("dot", "general", "mlp")],
    ),
    "transformer": (
        {"embedding_size": 128, "encoder_layers": 2, "decoder_layers": 2, "feed_forward_size": 256},
        {"encoder_type": "transformer", "decoder_type": "transformer", "position_encoding": True}
        | {"layers": 2, "hidden_size": 128, "word_vec_size": 128, "heads": 4, "transformer_ff": 256}
        | {"attention_dropout": [0.0]},
        [{"self_attn_type": kind} for kind in ("scaled-dot", "scaled-dot-flash")],
    ),
}


def ours(model: str, split: Split, threads: int, precision: Any) -> float:
    marks = []
    context = Context(
        threads=threads,
        precision=precision,
        report=lambda done, _: marks.append((done, time.perf_counter())),
    )
    kind = model_class(model)
    shared = {"vocabulary_size": WORDS, "batch_size": BATCH, "epochs": 2.0}
    kind(kind.settings_class(**shared, **MODELS[model][0]), context).fit(split)
    (first, started), (_, ended) = marks[len(marks) // 2 - 1], marks[-1]
    return 2 * len(split) * (1 - first) / (ended - started)


def write_for_opennmt(split: Split, folder: Path) -> None:
    corpus = Corpus.of(split)
    words = [word.lower().strip("<>") or word for word in corpus.words]
    for name, part, most in (
        ("src", corpus.source, MAX_SOURCE),
        ("tgt", corpus.summary, MAX_SUMMARY),
    ):
        lines = (" ".join(words[i] for i in part(row)[:most]) for row in range(len(corpus)))
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    common = list(dict.fromkeys(words))[:WORDS]
    (folder / "vocabulary").write_text("".join(f"{word}\t1\n" for word in common), "utf-8")


def theirs(
    python: str, folder: Path, examples: int, threads: int, variant: dict[str, Any]
) -> float:
    steps = examples // BATCH
    config = {
        "data": {"train": {"path_src": "src", "path_tgt": "tgt"}},
        "src_vocab": "vocabulary",
        "share_vocab": True,
        "share_embeddings": True,
        "copy_attn": True,
        "optim": "adam",
        "learning_rate": 0.005,
        "max_grad_norm": 2,
        "batch_size": BATCH,
        "bucket_size": examples,
        "num_workers": 0,
        "dropout": [0.1],
        "train_steps": steps,
        "report_every": 1,
        "save_checkpoint_steps": 10**6,
        "seed": 1,
        **variant,
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    log = subprocess.run(
        [python, "-m", "onmt.bin.train", "-config", "config.yaml"],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
        capture_output=True,
        text=True,
    ).stderr
    reports = re.findall(r"\[(\S+ \S+) INFO\] Step .*? sents: +(\d+)", log)[2:]
    if not reports:
        raise SystemExit(f"OpenNMT-py didn't train:\n{log[-3000:]}")
    started, ended = (datetime.fromisoformat(reports[index][0]) for index in (0, -1))
    return sum(int(count) for _, count in reports[1:]) / (ended - started).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--opennmt", required=True, help="the Python of its own environment")
    parser.add_argument("--model", choices=MODELS, default="pointer-generator")
    parser.add_argument("--examples", type=int, default=640)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    split = Dataset(options.data).splits["train"].sample(options.examples)
    python, speeds = os.path.abspath(options.opennmt), []
    with tempfile.TemporaryDirectory() as folder:
        write_for_opennmt(split, Path(folder))
        _, sizes, variants = MODELS[options.model]
        for variant in variants:
            speeds.append(
                theirs(python, Path(folder), len(split), options.threads, sizes | variant)
            )
            print(f"OpenNMT-py, {variant}: {speeds[-1]:.1f} examples a second", flush=True)
    for precision in dict.fromkeys(["fp32", fastest_precision("cpu")]):
        speed = ours(options.model, split, options.threads, precision)
        print(f"ours, {precision}: {speed:.1f}, {speed / max(speeds):.1f} times their fastest")


if __name__ == "__main__":
    main()

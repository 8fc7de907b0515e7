"""On a GPU: examples a second at the papers' sizes, and trials an hour with a shared device.

    python -m benchmarks.gpu_speed

The text is made up, with 400 source and 100 summary tokens over 50,000 words. The plain model is
See et al.'s on the same batches: one decoder step at a time over the whole extended distribution,
in fp32. `--device cpu --steps 2` checks that the script works.
"""

import argparse
import itertools
import string
import time
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.parallel_speed import STUDY, trials_finished
from swarmsum.data.example import Example
from swarmsum.data.store import Split
from swarmsum.experiments.registry import model_class
from swarmsum.models.base import Context
from swarmsum.models.devices import describe_device, fastest_precision, resolve_device
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.network import mean_loss, shifted
from swarmsum.models.neural.recurrent import RecurrentNetwork

EXAMPLES, BATCH, WORDS = 1600, 16, 50_000
SIZES = {"vocabulary_size": WORDS, "min_word_examples": 1, "max_summary_tokens": 100}
RECURRENT = SIZES | {"hidden_size": 256, "embedding_size": 128, "coverage_start": 0.0}
SEE = RECURRENT | {"attention": "additive", "input_feeding": True, "tie_embeddings": False}
SEE |= {"prefix_bias": False, "source_cues": False}
TRANSFORMER = SIZES | {"embedding_size": 300, "heads": 10, "feed_forward_size": 1200}
TRANSFORMER |= {"encoder_layers": 8, "decoder_layers": 8, "copying": "none", "learning_rate": 3e-4}
DESIGNS = {
    "pointer-generator as See et al.'s": ("pointer-generator", SEE),
    "pointer-generator with our defaults": ("pointer-generator", RECURRENT),
    "transformer": ("transformer", TRANSFORMER),
}


def made_up_split() -> Split:
    rng, letters = np.random.default_rng(0), itertools.product(string.ascii_lowercase, repeat=4)
    words = np.array(["".join(each) for each in itertools.islice(letters, WORDS)])

    def text(sentences: int) -> str:
        return "\n".join(
            f"{' '.join(rng.choice(words, 19)).capitalize()}." for _ in range(sentences)
        )

    return Split.store(Example(str(n), {"source": text(20)}, (text(5),)) for n in range(EXAMPLES))


def stepwise_loss(network: Any, source: Source, target: torch.Tensor, progress: float) -> Any:
    state, losses = network.start(source), []
    for token, wanted in zip(shifted(target).split(1, 1), target.split(1, 1), strict=True):
        covered = state.beams["coverage"]
        extended = network.step(state, token)
        repeated = torch.minimum(state.beams["coverage"] - covered, covered).sum(-1)
        losses.append(repeated - extended.gather(2, wanted[..., None])[..., 0].add(1e-12).log())
    return mean_loss(torch.cat(losses, 1), target)


def examples_a_second(model: str, settings: Any, split: Split, steps: int, **context: Any) -> float:
    """Over the second half of the steps. Each report has waited for the device."""
    marks = []
    noted = Context(report=lambda done, _: marks.append((done, time.perf_counter())), **context)
    kind, length = model_class(model), {"batch_size": BATCH, "epochs": steps * BATCH / len(split)}
    kind(kind.settings_class(**settings | length), noted).fit(split)
    (first, started), (_, ended) = marks[len(marks) // 2 - 1], marks[-1]
    return steps * BATCH * (1 - first) / (ended - started)


def plain_probabilities(head: Any, seen: Any, inputs: Any, attention: Any, ids: Any) -> Any:
    """The product's version works in place, which has no gradient."""
    gate = head.gate(torch.cat([seen, inputs], -1)).sigmoid()
    written = gate * head._logits(head._output(seen)).softmax(-1)
    extended = torch.nn.functional.pad(written, (0, ids.shape[1]))
    return extended.scatter_add(2, ids[:, None], attention * (1 - gate))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=72)
    parser.add_argument("--minutes", type=float, default=2, help="for each study")
    options = parser.parse_args()
    device, split = resolve_device(options.device), made_up_split()
    print(describe_device(device))
    with (
        patch.object(RecurrentNetwork, "loss", stepwise_loss),
        patch("swarmsum.models.neural.copy_head.CopyHead.probabilities", plain_probabilities),
    ):
        plain = examples_a_second("pointer-generator", SEE, split, options.steps, device=device)
    print(f"plain stepwise pointer-generator: {plain:.1f} examples a second", flush=True)
    context = {"device": device, "precision": fastest_precision(device)}
    for graphs, name in itertools.product([False, True][: 1 + (device != "cpu")], DESIGNS):
        model, settings = DESIGNS[name]
        settings = settings | {"cuda_graphs": graphs}
        speed = examples_a_second(model, settings, split, options.steps, **context)
        print(f"{name}, cuda_graphs {graphs}: {speed:.1f}, {speed / plain:.1f} times", flush=True)
    sizes = {"embedding_size": 128, "vocabulary_size": 10_000, "cell": "lstm", "layers": 1}
    study = STUDY | {"space": STUDY["space"] | sizes | {"hidden_size": 128}}
    for workers in 1, 2, 4:
        flags = "--device", "cuda:0" if device == "cuda" else device, "--workers", workers
        pace = trials_finished(study, options.minutes, *flags) * 60 / options.minutes
        print(f"{workers} trial(s) on the device: {pace:.0f} trials an hour", flush=True)


if __name__ == "__main__":
    main()

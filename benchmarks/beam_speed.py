"""Beam search against the tests' stepwise oracle, on one thread, with a trained model.

python -m benchmarks.beam_speed MODEL --data FOLDER
"""

import argparse
import time
from collections.abc import Callable

import torch

import swarmsum
from swarmsum.data.dataset import Dataset
from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.document import Document
from tests.models import stepwise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--data", required=True)
    parser.add_argument("--articles", type=int, default=96)
    parser.add_argument("--beam-size", type=int, default=4)
    options = parser.parse_args()
    torch.set_num_threads(1)
    model = swarmsum.load(options.model, device="cpu", beam_size=options.beam_size)._summarizer
    network, settings = model.network.eval(), model.settings
    examples = Dataset(options.data).splits["validation"][: options.articles]
    preparation = settings.preparation()
    texts = preparation.tokenized(map(preparation.source, examples))
    sources = [Document(text, model.vocabulary, settings.max_source_tokens).ids for text in texts]
    sources.sort(key=len)

    def in_batches(size: int) -> list[list[int]]:
        batches = (Source.of(sources[at : at + size], "cpu") for at in range(0, len(sources), size))
        return [ids for batch in batches for ids in beam_search(network, batch, settings)]

    ways: dict[str, Callable[[], list[list[int]]]] = {
        "stepwise oracle": lambda: [
            stepwise.beam_search(network, s.tolist(), settings) for s in sources
        ],
        "ours, in batches": lambda: in_batches(128 // options.beam_size),
        "ours, one article at a time": lambda: in_batches(1),
    }
    found = []
    for name, way in ways.items():
        started = time.perf_counter()
        found.append((way(), len(sources) / (time.perf_counter() - started)))
        same = sum(map(list.__eq__, found[0][0], found[-1][0]))
        print(
            f"{name}: {found[-1][1]:.1f} articles a second, {found[-1][1] / found[0][1]:.1f} times "
            f"the oracle; {same} of {len(sources)} summaries are the same"
        )


if __name__ == "__main__":
    main()

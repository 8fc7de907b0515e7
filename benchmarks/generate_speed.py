"""The Transformer's beam search against transformers' `generate`, on one thread.

    python -m benchmarks.generate_speed

Theirs is a BART of the same sizes. Weights and sources are random, and every summary is held to one
length, so both take the same number of steps. Ours also runs its copy head.
"""

import time
from collections.abc import Callable

import numpy as np
import torch
from transformers import BartConfig, BartForConditionalGeneration

from swarmsum.models.neural.batches import Source
from swarmsum.models.neural.beam import beam_search
from swarmsum.models.neural.transformer import TransformerNetwork, TransformerSettings

WORDS, WIDTH, LAYERS, HEADS, INNER = 4000, 128, 2, 4, 256
ARTICLES, SOURCE_TOKENS, SUMMARY_TOKENS, BEAMS = 32, 230, 60, 4


def articles_a_second(search: Callable[[np.ndarray], object], size: int) -> float:
    """The best of three."""
    ids, times = np.random.default_rng(0).integers(4, WORDS, (ARTICLES, SOURCE_TOKENS)), []
    for _ in range(3):
        started = time.perf_counter()
        for batch in np.split(ids, ARTICLES // size):
            search(batch)
        times.append(time.perf_counter() - started)
    return ARTICLES / min(times)


def main() -> None:
    torch.set_num_threads(1)
    depths = {"encoder_layers": LAYERS, "decoder_layers": LAYERS}
    lengths = {"min_length": SUMMARY_TOKENS, "max_length": SUMMARY_TOKENS}
    settings = TransformerSettings(
        embedding_size=WIDTH,
        heads=HEADS,
        feed_forward_size=INNER,
        beam_size=BEAMS,
        **depths,
        **lengths,
    )
    network = TransformerNetwork(settings, WORDS).eval()
    parts = {"attention_heads": HEADS, "ffn_dim": INNER}
    sizes = {
        f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in parts.items()
    }
    bart = BartForConditionalGeneration(
        BartConfig(vocab_size=WORDS, d_model=WIDTH, **depths, **sizes)
    ).eval()

    def ours(ids: np.ndarray) -> object:
        return beam_search(network, Source.of(list(ids), "cpu"), settings)

    def theirs(ids: np.ndarray) -> object:
        held = {"min_new_tokens": SUMMARY_TOKENS, "max_new_tokens": SUMMARY_TOKENS}
        return bart.generate(torch.from_numpy(ids), num_beams=BEAMS, no_repeat_ngram_size=3, **held)

    for size in 32, 8, 1:
        own, peer = articles_a_second(ours, size), articles_a_second(theirs, size)
        print(f"batches of {size}: {own:.1f} against {peer:.1f} a second, {own / peer:.1f} times")


if __name__ == "__main__":
    main()

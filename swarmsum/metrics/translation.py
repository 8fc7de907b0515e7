"""The two metrics from machine translation, by their reference implementations."""

from collections.abc import Sequence

import numpy as np

from swarmsum.errors import UserError, require
from swarmsum.metrics.measure import Measure


def bleu(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    """sacrebleu's corpus score with its defaults, which is no mean over examples."""
    from sacrebleu.metrics import BLEU

    scorer, counts = BLEU(effective_order=True), []
    for prediction, texts in zip(predictions, references, strict=True):
        found = scorer.sentence_score(_one_line(prediction), [*map(_one_line, texts)])
        counts.append([*found.counts, *found.totals, found.sys_len, found.ref_len])

    def of_counts(row: np.ndarray) -> float:
        whole = row.round().astype(int).tolist()
        return float(BLEU.compute_bleu(whole[:4], whole[4:8], whole[8], whole[9], "exp").score)

    return Measure(np.array(counts, float), lambda rows: np.apply_along_axis(of_counts, -1, rows))


def check_meteor() -> None:
    require("nltk", "METEOR", "metrics")
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise UserError("METEOR needs WordNet; run python -m nltk.downloader wordnet") from None


def meteor(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    """NLTK's, against the best reference."""
    from nltk import word_tokenize
    from nltk.translate.meteor_score import meteor_score

    from swarmsum.data.text import summary_sentences

    def tokens(text: str) -> list[str]:
        # With our sentences, NLTK needs no second download to find its own.
        lines = summary_sentences(text)
        return [token for line in lines for token in word_tokenize(line, preserve_line=True)]

    pairs = zip(predictions, references, strict=True)
    return Measure.mean([100 * meteor_score([*map(tokens, r)], tokens(p)) for p, r in pairs])


def _one_line(text: str) -> str:
    return " ".join(text.split())

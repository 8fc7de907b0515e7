"""METEOR, BLEU and BERTScore against direct calls of their packages, on real outputs.

python -m benchmarks.metric_agreement FILE.jsonl.gz --columns pointer-gen-cov reference
"""

import argparse

import bert_score
import nltk
import numpy as np
import pandas as pd
import sacrebleu
from nltk.translate.meteor_score import meteor_score

from swarmsum.metrics.bertscore import BertScore, bertscore
from swarmsum.metrics.translation import bleu, meteor


def tokens(text: str) -> list[str]:
    return [t for line in text.splitlines() for t in nltk.word_tokenize(line, preserve_line=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--columns", nargs=2, required=True)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--bertscore-pairs", type=int, default=20)
    options = parser.parse_args()
    rows = pd.read_json(options.file, lines=True)[: options.pairs]
    ours, wanted = (rows[name].tolist() for name in options.columns)
    listed, few = [[text] for text in wanted], options.bertscore_pairs
    flat = [[" ".join(text.split()) for text in texts] for texts in (ours, wanted)]
    each = [meteor_score([tokens(r)], tokens(p)) for p, r in zip(ours, wanted, strict=True)]
    f1 = bert_score.score(flat[0][:few], flat[1][:few], "FacebookAI/roberta-large", 17)[2]
    for name, own, theirs in (
        ("METEOR", meteor(ours, listed), 100 * np.mean(each)),
        ("BLEU", bleu(ours, listed), sacrebleu.corpus_bleu(flat[0], [flat[1]]).score),
        ("BERTScore", bertscore(ours[:few], listed[:few], BertScore(), "cpu"), 100 * f1.mean()),
    ):
        print(f"{name}: {own.total():.4f} against {theirs:.4f}")


if __name__ == "__main__":
    main()

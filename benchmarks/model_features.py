"""What copying, coverage and merged entities change, on validation data.

    python -m benchmarks.model_features --data FOLDER --entity-model en_core_web_sm

An entity of several words in the source is *touched* if a summary has one of its words that occur
nowhere else in that source, and *broken* if the summary then lacks the whole entity.
"""

import argparse
from collections import Counter
from pathlib import Path

import swarmsum
from swarmsum.data.dataset import Dataset
from swarmsum.data.entities import find_entities
from swarmsum.data.example import Example
from swarmsum.data.text import split_sentences
from swarmsum.experiments.export import train
from swarmsum.metrics.scoring import Scoring, totals
from swarmsum.metrics.words import words_of

VARIANTS = {
    "pointer-generator": ("pointer-generator", {}),
    "no-coverage": ("pointer-generator", {"coverage": False}),
    "merged-entities": ("pointer-generator", {"entities": "merge"}),
    "lstm-attention": ("lstm-attention", {}),
    "coverage": ("coverage", {}),
}
SHOWN = ("rouge1", "rouge2", "rougeLsum", "repeated-trigrams")


def broken_entities(examples: list[Example], summaries: list[str], pipeline: str) -> str:
    touched = broken = 0
    for example, summary in zip(examples, summaries, strict=True):
        sentences, written = split_sentences(example.source), words_of(summary, stemming=False)
        names = Counter(
            tuple(words_of(sentence[entity.start : entity.end], stemming=False))
            for sentence, found in zip(sentences, find_entities(sentences, pipeline), strict=True)
            for entity in found
        )
        in_source = Counter(words_of(example.source, stemming=False))
        for name, count in names.items():
            own = {word for word in name if in_source[word] == count * name.count(word)}
            if len(name) > 1 and own.intersection(written):
                touched += 1
                broken += f" {' '.join(name)} " not in f" {' '.join(written)} "
    return f"{broken / max(touched, 1):.1%} of {touched}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--entity-model", default="en_core_web_sm")
    parser.add_argument("--epochs", type=float, default=3)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results/models"))
    options = parser.parse_args()
    examples = list(Dataset(options.data).splits["validation"])
    print("Variant", "Blocking", *SHOWN, "Distinct", "Broken entities", sep=" | ")
    for name in options.variants:
        model, changes = VARIANTS[name]
        space = {"epochs": options.epochs, "entity_model": options.entity_model, **changes}
        if not (options.out / name).exists():
            train(
                {"data": options.data, "model": model, "space": space, "threads": 1},
                options.out / name,
            )
        for blocking in 3, 0:
            summaries = swarmsum.load(options.out / name, block_ngrams=blocking).summarize_examples(
                examples
            )
            scores = totals(Scoring().measure(summaries, examples))
            distinct = f"{len(set(summaries)) / len(summaries):.0%}"
            cells = *(f"{scores[key]:.2f}" for key in SHOWN), distinct
            broken = broken_entities(examples, summaries, options.entity_model)
            print(name, blocking, *cells, broken, sep=" | ", flush=True)


if __name__ == "__main__":
    main()

"""Made-up papers, whose summary is their one sentence about a result."""

import json
import random

NOUNS = ["parser", "tagger", "model", "corpus", "grammar", "metric", "decoder", "lexicon"]
VERBS = ["uses", "needs", "extends", "ignores", "replaces"]


def paper(rng, name):
    coined = "".join(rng.choices("bdfgklmnprstvz", k=7)).capitalize()
    result = f"We show that {coined} beats the {rng.choice(NOUNS)}."
    sentences = [
        f"The {rng.choice(NOUNS)} {rng.choice(VERBS)} a {rng.choice(NOUNS)}."
        for _ in range(rng.randint(2, 4))
    ]
    sentences.insert(rng.randint(0, len(sentences)), result)
    return {"id": name, "source": " ".join(sentences), "summary": result}


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def write_papers(folder, train=160, val=12, test=10):
    folder.mkdir(exist_ok=True)
    for split, size in {"train": train, "val": val, "test": test}.items():
        rng = random.Random(split)
        write_lines(folder / f"{split}.jsonl", [paper(rng, f"{split}-{i}") for i in range(size)])
    return folder


def write_riddles(folder):
    """Each source names one noun among verbs, and its summary answers with that noun's colour."""
    rng, colours = random.Random(0), ["red", "green", "blue", "grey"]
    for split, count in ("train", 160), ("val", 10), ("test", 10):
        rows = []
        for _ in range(count):
            words, answer = rng.choices(VERBS, k=4), rng.randrange(4)
            words.insert(rng.randrange(5), NOUNS[answer])
            rows.append(
                {"source": f"One {' '.join(words)}.", "summary": f"It is {colours[answer]}."}
            )
        write_lines(folder / f"{split}.jsonl", rows)
    return folder

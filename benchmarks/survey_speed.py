"""Indexing speed and memory, and the time for a survey, also on an index of the paper's size.

    python -m benchmarks.survey_speed index ARTICLES INDEX
    python -m benchmarks.survey_speed grow INDEX BIG
    python -m benchmarks.survey_speed write INDEX

`grow` copies the index and adds articles up to 4.3 million sentences. Each new sentence joins the
halves of two real ones, so that a search finds varied text and no copies.
"""

import argparse
import contextlib
import json
import random
import shutil
import statistics
import time
from dataclasses import replace
from pathlib import Path

import psutil

from swarmsum.survey.articles.article import MARK, CitingSentence
from swarmsum.survey.index import Index
from swarmsum.survey.indexing import writing
from swarmsum.survey.settings import WritingSettings
from swarmsum.survey.writer import CLUSTERERS, Writer
from tests import command

PAPERS_SENTENCES, SENTENCES_AN_ARTICLE = 4_339_217, 40
QUERIES = ["dengue virus", "immune response", "infection", "vaccine", "malaria", "T cells"]
QUERIES += ["mosquito", "treatment", "transmission", "parasite"]


def index(articles: str, folder: str) -> None:
    started, peaks = time.perf_counter(), []
    with command.start("survey", "index", articles, "--to", folder, "--json") as process:
        driver = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes = (each.memory_info() for each in [driver, *driver.children()])
                peaks.append(sum(size.rss - size.shared for size in sizes) / 2**20)
            time.sleep(0.25)
        seconds, tally = time.perf_counter() - started, json.loads(process.communicate()[0])
    print(f"{tally}\n{seconds:.1f} s, {tally['added'] / seconds:.1f} articles a second")
    tenths = [max(peaks[len(peaks) * n // 10 : len(peaks) * (n + 1) // 10 + 1]) for n in range(10)]
    print("MB in each tenth of the time:", *map(round, tenths))


def grow(folder: str, big: str) -> None:
    small, rng = Index(Path(folder)), random.Random(0)
    texts = [text.split() for text in small.sample(PAPERS_SENTENCES)]
    articles = [each for each in small.articles(10_000) if each.works]

    def sentence(number: int, works: int) -> CitingSentence:
        first, second = rng.choice(texts), rng.choice(texts)
        text = " ".join(first[: len(first) // 2] + second[len(second) // 2 :]).rstrip(".")
        return CitingSentence(f"{text} {MARK}.", [[rng.randrange(works)]], "results", number, 1)

    count = -((small.count("sentence") - PAPERS_SENTENCES) // SENTENCES_AN_ARTICLE)
    with writing(Path(shutil.copytree(folder, big))) as writer:
        for number in range(count):
            like = articles[number % len(articles)]
            sentences = [sentence(n, len(like.works)) for n in range(SENTENCES_AN_ARTICLE)]
            writer.add(replace(like, id=f"grown-{number}", sentences=sentences))


def write(folder: str) -> None:
    opened = Index(Path(folder))
    print(f"{opened.count('sentence'):,} sentences")
    for clusterer in CLUSTERERS:
        seconds = []
        for query in QUERIES:
            writer, started = Writer(Index(Path(folder))), time.perf_counter()  # Nothing is cached.
            survey = writer.write(query, WritingSettings(clusterer=clusterer))
            seconds += [time.perf_counter() - started] * (survey.retrieved == 500)
        middle = statistics.median(seconds)
        print(
            f"{clusterer}: median {middle:.2f} s, longest {max(seconds):.2f} s, of {len(seconds)}"
        )


def main() -> None:
    parser, steps = argparse.ArgumentParser(description=__doc__), [index, grow, write]
    parser.add_argument("step", choices=[step.__name__ for step in steps])
    parser.add_argument("paths", nargs="+")
    options = parser.parse_args()
    next(step for step in steps if step.__name__ == options.step)(*options.paths)


if __name__ == "__main__":
    main()

"""Reading many files of articles on several cores, with only a few in memory."""

import hashlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from swarmsum.survey.articles.article import Article
from swarmsum.survey.articles.jats import Damaged, articles_in
from swarmsum.survey.articles.sources import sources

_FILES_AHEAD, _MOST_PROCESSES = 8, 8
_FILES_ALONE = 20
"""So few are read before a process would have started."""


class File(NamedTuple):
    name: str
    digest: str
    articles: list[Article] | Damaged
    """None at all if the file is known."""


def read_files(path: str, is_known: Callable[[str], bool], cores: int) -> Iterator[File]:
    """In their order, so that of two copies of an article the first is always taken."""
    processes, context = min(cores, _MOST_PROCESSES), multiprocessing.get_context("spawn")
    coming: deque[Future[File]] = deque()
    with ProcessPoolExecutor(processes, context, _end_with_parent) as pool:
        for count, (name, content) in enumerate(sources(Path(path))):
            if isinstance(content, Damaged):
                yield File(name, "", content)
            elif is_known(digest := hashlib.sha256(content).hexdigest()[:32]):
                yield File(name, digest, [])
            elif count < _FILES_ALONE or processes == 1:
                yield _read(name, digest, content)
            else:
                coming.append(pool.submit(_read, name, digest, content))
            if len(coming) > _FILES_AHEAD * processes:
                yield coming.popleft().result()
        yield from (each.result() for each in coming)


def _read(name: str, digest: str, content: bytes) -> File:
    try:
        return File(name, digest, articles_in(content))
    except Damaged as error:
        return File(name, digest, error)


def _end_with_parent() -> None:
    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()

"""Adding articles to an index. An article is in it whole, or not at all."""

import functools
import hashlib
import json
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tantivy
from filelock import FileLock, Timeout

from swarmsum.data import embedded
from swarmsum.errors import UserError
from swarmsum.files import PARTIAL, atomic, digest, made_once, remove, write_json
from swarmsum.survey import index as stored
from swarmsum.survey.articles.aclsum import read_papers
from swarmsum.survey.articles.article import Article, unmarked
from swarmsum.survey.articles.jats import Damaged
from swarmsum.survey.articles.reading import File, read_files
from swarmsum.survey.index import Index
from swarmsum.survey.vectors import Vectors

log = logging.getLogger(__name__)

_ARTICLES_A_COMMIT, _BUFFER_BYTES = 500, 50_000_000
_GROWTH_TO_RETRAIN = 1.1
# Raise this whenever the embedded papers would be read differently.
_EMBEDDED_VERSION = 1


@dataclass
class Tally:
    added: int = 0
    known: int = 0
    """Those that the index already had."""
    damaged: int = 0
    without_citations: int = 0
    """Of those added."""
    articles: int = 0
    """In the whole index, as is the next."""
    sentences: int = 0


def open_index(name: str) -> Index:
    """A folder, or the embedded corpus, which is indexed at its first use."""
    if name != embedded.NAME or Path(name, stored.RECORD).exists():
        return Index(Path(name))

    def write(folder: Path) -> None:
        log.info("Indexing the embedded papers, which is needed only once")
        _create(folder)
        _fill([name], folder)

    versions = version(embedded.NAME), stored.FORMAT, _EMBEDDED_VERSION
    return Index(made_once("surveys", digest(versions), write))


def add(paths: Sequence[str], folder: Path, cores: int = 1) -> Tally:
    for path in paths:
        if path != embedded.NAME and not Path(path).exists():
            raise UserError(f"{path}: no such file or folder")
    is_new = not (folder / stored.RECORD).exists()
    if is_new:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise UserError(f"{folder} holds other files and is no index; choose another --to")
        with atomic(folder.resolve()) as partial:
            _create(partial)
    try:
        with FileLock(folder / "writing.lock", timeout=0):
            for leftover in folder.glob(f"{PARTIAL}*"):
                remove(leftover)
            tally = _fill(paths, folder, cores)
    except Timeout:
        raise UserError(f"{folder}: another swarmsum is adding to it; wait for that") from None
    except ValueError as error:
        if "os error" not in str(error):  # So tantivy reports a full disk.
            raise
        raise OSError(f"{folder}: {error}") from None
    if not tally.added + tally.known:
        if is_new:
            remove(folder)
        raise UserError(
            f"{', '.join(paths)}: no article could be read; give JATS .xml or .nxml files"
        )
    return tally


def _create(folder: Path) -> None:
    (folder / stored.SEARCH).mkdir(parents=True)
    tantivy.Index(stored.schema(), str(folder / stored.SEARCH))
    write_json(folder / stored.RECORD, {"format": stored.FORMAT})


def _fill(paths: Sequence[str], folder: Path, cores: int = 1) -> Tally:
    tally, is_known = Tally(), functools.partial(Index(folder).has, "file")
    with writing(folder) as writer:
        for path in paths:
            is_embedded = path == embedded.NAME and not Path(path).exists()
            files = (File(path, "", [each]) for each in read_papers())
            for name, file, articles in files if is_embedded else read_files(path, is_known, cores):
                if isinstance(articles, Damaged):
                    tally.damaged += 1
                    warnings.warn(f"{name} is skipped: {articles}", stacklevel=2)
                    continue
                tally.known += not articles
                for article in articles:
                    is_added = writer.add(article, file if len(articles) == 1 else "")
                    tally.added, tally.known = tally.added + is_added, tally.known + (not is_added)
                    tally.without_citations += is_added and not article.sentences
    index, vectors = Index(folder), folder / stored.VECTORS
    tally.articles, tally.sentences = index.count("article"), index.count("sentence")
    if not vectors.exists() or tally.sentences > _GROWTH_TO_RETRAIN * index.vectors.sentences:
        Vectors.train(index.sample(stored.SAMPLE_FOR_VECTORS), tally.sentences).save(vectors)
    return tally


class Writer:
    def __init__(self, folder: Path) -> None:
        self._folder, self._committed = folder, Index(folder)
        self._writer = stored.opened(folder)[0].writer(_BUFFER_BYTES, num_threads=1)
        self._pending: set[str] = set()

    def add(self, article: Article, file: str = "") -> bool:
        """False if it is there already."""
        name = article.id
        if name in self._pending or self._committed.has("article", name):
            return False
        for sentence in article.sentences:
            fields = {"kind": "sentence", "in": name, "text": unmarked(sentence.text)}
            self._store(
                fields, [name, *sentence], f"{name} {sentence.paragraph} {sentence.position}"
            )
        content = [name, article.url, article.work, article.works, article.passages]
        self._store({"kind": "article", "article": name, "file": file}, content, name)
        self._pending.add(name)
        if len(self._pending) == _ARTICLES_A_COMMIT:
            self.commit()
            log.info(f"{self._committed.count('article'):,} articles")
        return True

    def _store(self, fields: dict[str, str], content: list[Any], name: str) -> None:
        document = tantivy.Document(**fields)
        document.add_unsigned("lot", int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]))
        document.add_bytes("content", json.dumps(content, ensure_ascii=False).encode())
        self._writer.add_document(document)

    def commit(self) -> None:
        self._writer.commit()
        self._committed, self._pending = Index(self._folder), set()

    def close(self) -> None:
        self._writer.wait_merging_threads()


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """After an error or a kill, the index is as its last commit left it."""
    writer = Writer(folder)
    try:
        yield writer
        writer.commit()
    finally:
        writer.close()

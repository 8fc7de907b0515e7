"""A survey index, for reading.

index.json    the format's version
search/       tantivy's index: a document for each article, and one for each citing sentence
vectors.npz   word2vec, trained on a sample of the sentences
"""

import json
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Filter, Occur, Query

from swarmsum.errors import UserError
from swarmsum.files import digest, read_versioned
from swarmsum.survey.articles.article import Article, CitingSentence, Work, unmarked
from swarmsum.survey.terms import FUNCTION_WORDS
from swarmsum.survey.vectors import Vectors

FORMAT, RECORD, VECTORS, SEARCH = 1, "index.json", "vectors.npz", "search"
MAX_QUERY = 1000
SAMPLE_FOR_VECTORS = 100_000
_ALL_MUST_MATCH, _LEAST_MATCHES = 3, 2


def schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("text", tokenizer_name="words")
    # `article` marks an article's own document, and `in` its sentences.
    for name in "article", "in", "file", "kind":
        fields.add_text_field(name, tokenizer_name="raw", index_option="basic")
    fields.add_unsigned_field("lot", fast=True)  # A hash, by which samples are drawn.
    fields.add_bytes_field("content", stored=True)
    return fields.build()


def opened(folder: Path) -> tuple[tantivy.Index, tantivy.TextAnalyzer]:
    read_versioned(folder / RECORD, "survey index", FORMAT)
    words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(Filter.remove_long(60))
    words = words.filter(Filter.lowercase()).filter(Filter.ascii_fold())
    analyzer = words.filter(Filter.stemmer("english")).build()
    try:
        index = tantivy.Index.open(str(folder / SEARCH))
    except ValueError as error:
        raise UserError(f"{folder}: the index is damaged ({error}); build it again") from None
    index.register_tokenizer("words", analyzer)
    return index, analyzer


@dataclass(frozen=True)
class Hit:
    article: str
    sentence: CitingSentence
    score: float


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder, (index, self._analyzer) = folder, opened(folder)
        self._schema, self._searcher = index.schema, index.searcher()
        self.article = lru_cache(maxsize=512)(self._article)

    def count(self, kind: str) -> int:
        """Of `article` or `sentence`."""
        return self._searcher.doc_freq("kind", kind)

    def has(self, field: str, value: str) -> bool:
        return self._searcher.doc_freq(field, value) > 0

    @cached_property
    def fingerprint(self) -> str:
        lots = self._drawn("article", 1000)
        return digest(self.count("article"), self.count("sentence"), [lot for lot, _ in lots])

    @cached_property
    def vectors(self) -> Vectors:
        if (self.folder / VECTORS).exists():
            return Vectors.load(self.folder / VECTORS)
        warnings.warn(
            f"{self.folder} was interrupted; run survey index again to finish it", stacklevel=2
        )
        return Vectors.train(self.sample(SAMPLE_FOR_VECTORS))

    def search(
        self, query: str, count: int, without: str | None = None, within: Iterable[str] = ()
    ) -> list[Hit]:
        """By BM25. A sentence has all words of a short query, or two of a longer one.

        `without` and `within` name articles.
        """
        if len(query) > MAX_QUERY:
            raise UserError(f"the query has {len(query):,} characters; the limit is {MAX_QUERY:,}")
        every = self._analyzer.analyze(query)
        plain = " ".join(w for w in query.split() if w.lower() not in FUNCTION_WORDS or w.isupper())
        terms = list(dict.fromkeys(self._analyzer.analyze(plain) or every))
        if not terms:
            return []
        least = len(terms) if len(terms) <= _ALL_MUST_MATCH else _LEAST_MATCHES
        each = [(Occur.Should, self._term("text", term, "freq")) for term in terms]
        parts = [(Occur.Must, Query.boolean_query(each, minimum_number_should_match=least))]
        if len(every) > 1:
            parts.append((Occur.Should, Query.phrase_query(self._schema, "text", list(every))))
        if without:
            parts.append((Occur.MustNot, self._term("in", without)))
        if names := sorted(within):
            among = Query.term_set_query(self._schema, "in", list(names))
            parts.append((Occur.Must, Query.const_score_query(among, 0.0)))
        found = self._searcher.search(Query.boolean_query(parts), count, count=False).hits
        hits = [
            Hit(article, CitingSentence(*sentence), score)
            for score, address in found
            for article, *sentence in [self._content(address)]
        ]
        # Ties would otherwise follow the order in which tantivy has merged its segments.
        return sorted(hits, key=lambda hit: (-round(hit.score, 4), hit.article, hit.sentence[3:]))

    def sample(self, count: int) -> list[str]:
        """The same sentences every time, without their marks."""
        drawn = self._drawn("sentence", count)
        # Neighbours are compressed together, so they are read in the order in which they lie.
        drawn.sort(key=lambda each: (each[1].segment_ord, each[1].doc))
        return [
            text for _, text in sorted((lot, unmarked(self._content(at)[1])) for lot, at in drawn)
        ]

    def articles(self, count: int) -> Iterator[Article]:
        return (_restored(self._content(address)) for _, address in self._drawn("article", count))

    def _article(self, name: str) -> Article:
        """Without its citing sentences."""
        ((_, address),) = self._searcher.search(self._term("article", name), 1).hits
        return _restored(self._content(address))

    def _drawn(self, kind: str, count: int) -> list[tuple[Any, tantivy.DocAddress]]:
        count = max(min(count, self.count(kind)), 1)
        return self._searcher.search(self._term("kind", kind), count, False, "lot").hits

    def _term(self, field: str, value: str, detail: str = "basic") -> Query:
        return Query.term_query(self._schema, field, value, detail)

    def _content(self, address: tantivy.DocAddress) -> Any:
        return json.loads(bytes(self._searcher.doc(address)["content"][0]))


def _restored(content: list[Any]) -> Article:
    name, url, own, works, passages = content
    own, *works = (Work(title, tuple(authors), *rest) for title, authors, *rest in [own, *works])
    return Article(name, url, own, works, passages=passages)

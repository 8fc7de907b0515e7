"""From a query to a survey: retrieve, cluster, merge, choose, and number the citations."""

from collections.abc import Sequence
from functools import lru_cache

from threadpoolctl import ThreadpoolController

from swarmsum.survey.bibliography import Bibliography, marks_text
from swarmsum.survey.clustering.cluster import Cluster
from swarmsum.survey.clustering.k_means import k_means
from swarmsum.survey.clustering.lingo import lingo
from swarmsum.survey.clustering.merging import merged, wordnet
from swarmsum.survey.clustering.quality import quality
from swarmsum.survey.clustering.suffix_tree import suffix_tree
from swarmsum.survey.document import Section, Sentence, Survey
from swarmsum.survey.found import Found
from swarmsum.survey.index import Hit, Index
from swarmsum.survey.retrieval import retrieve
from swarmsum.survey.selection import Choice, choose
from swarmsum.survey.settings import WritingSettings

CLUSTERERS = {"lingo": lingo, "suffix-tree": suffix_tree, "k-means": k_means}
# On matrices this small, more threads are slower and change the rounding.
_THREADS = ThreadpoolController()


class Writer:
    def __init__(self, index: Index, remembered: int = 8) -> None:
        """It remembers so many searches, which other settings can then reuse."""
        self.index = index
        self._found = lru_cache(remembered)(self._search)
        self._clusters = lru_cache(len(CLUSTERERS) * remembered)(self._cluster)

    def write(self, query: str, settings: WritingSettings, without: str | None = None) -> Survey:
        """`without` is an article to leave out."""
        query = " ".join("".join(c if c.isprintable() else " " for c in query).split())
        found, clusters, chosen = self.choose(query, settings, without)
        bibliography = Bibliography()
        sections = [
            Section(
                label=each.label,
                count=len(each.rows),
                sentences=[self._sentence(found.hits[row], bibliography) for row in each.chosen],
            )
            for each in chosen
        ]
        with _THREADS.limit(limits=1):
            figures = quality(found, clusters)
        return Survey(
            query=query,
            retrieved=found.retrieved,
            usable=len(found),
            sections=sections,
            references=bibliography.entries,
            clustering={"clusters": len(clusters), **figures},
            settings=settings.model_dump(),
        )

    def choose(
        self, query: str, settings: WritingSettings, without: str | None
    ) -> tuple[Found, list[Cluster], list[Choice]]:
        if settings.merging in ("wordnet", "both"):
            wordnet()
        search = query, settings.retrieved, settings.standalone, without
        with _THREADS.limit(limits=1):
            found, how = self._found(*search), (settings.merging, settings.merge_above)
            clusters = self._clusters(settings.clusterer, *search)
            clusters = merged(clusters, found.asked, *how, lambda: self.index.vectors)
            return found, clusters, choose(found, clusters, settings) if len(found) else []

    def _search(self, query: str, count: int, standalone: bool, without: str | None) -> Found:
        return Found(query, *retrieve(self.index, query, count, without), standalone)

    def _cluster(self, name: str, *search: object) -> Sequence[Cluster]:
        found = self._found(*search)
        return CLUSTERERS[name](found) if found.phrases else []

    def _sentence(self, hit: Hit, bibliography: Bibliography) -> Sentence:
        article, sentence = self.index.article(hit.article), hit.sentence
        groups = [[article.works[place] for place in group] for group in sentence.cites]
        pieces = bibliography.cite(sentence.text, groups)
        spans = (span for _, ranges in pieces for span in ranges)
        return Sentence(
            text="".join(text + marks_text(ranges) for text, ranges in pieces),
            pieces=pieces,
            id=article.id,
            doi=article.work.doi or None,
            url=article.url,
            title=article.work.title,
            authors=list(article.work.authors),
            year=article.work.year,
            section=sentence.section,
            paragraph=sentence.paragraph,
            position=sentence.position,
            references=sorted({n for first, last in spans for n in range(first, last + 1)}),
        )

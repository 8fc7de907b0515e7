"""Searching for a topic, also under the abbreviation that the corpus gives it."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean

from swarmsum.survey.index import Hit, Index


def retrieve(index: Index, query: str, count: int, without: str | None) -> tuple[list[Hit], str]:
    """The sentences, and the abbreviation if there is one."""
    hits = index.search(query, count, without)
    short = _abbreviation(query, hits)
    if not short or len(hits) == count:
        return hits, short
    # VL may mean viral load elsewhere, so only articles that name the topic count.
    known = {(hit.article, *hit.sentence[3:]) for hit in hits}
    more = index.search(short, count, within={hit.article for hit in hits})
    scale = fmean(hit.score for hit in hits) / max((hit.score for hit in more), default=1)
    new = (hit for hit in more if (hit.article, *hit.sentence[3:]) not in known)
    return [*hits, *(replace(hit, score=hit.score * scale) for hit in new)][:count], short


def _abbreviation(query: str, hits: list[Hit]) -> str:
    """As at least two sentences introduce it: `visceral leishmaniasis (VL)`."""
    defined = re.compile(rf"(?i:\b{re.escape(query)}(?:e?s)?) \(([A-Z][A-Z\d]{{1,7}})s?\)")
    found = Counter(short for hit in hits for short in defined.findall(hit.sentence.text))
    usable = (s for s, times in found.most_common() if times > 1 and s[0] == query[0].upper())
    return next(usable, "")

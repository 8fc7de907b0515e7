"""A JATS reference, or an article's own front matter, as a Work."""

import re
from typing import Any

from swarmsum.survey.articles.article import Work, doi_in

Element = Any
_CITATIONS = ("element-citation", "mixed-citation", "nlm-citation", "citation")
_FIELDS = ("article-title", "chapter-title", "source", "year", "volume", "fpage", "lpage")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d(?!\d)")
_LINK = "{http://www.w3.org/1999/xlink}href"
_LINKS = ("pub-id", "ext-link", "comment", "uri")
_SPACED = re.compile(r" (?=[.,;:)])|(?<=\() ")
_MOST_AUTHORS, _LONGEST = 30, 1000


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    text = (element.text or "") if not len(element) else "".join(element.itertext())
    return " ".join(text[:_LONGEST].split())


def cited_work(reference: Element) -> Work:
    citation = next(reference.iter(*_CITATIONS), reference)
    fields = {each.tag: text_of(each) for each in reversed([*citation.iter(*_FIELDS)])}
    title, venue = fields.get("article-title") or fields.get("chapter-title"), fields.get("source")
    links = (f"{text_of(each)} {each.get(_LINK, '')}" for each in citation.iter(*_LINKS))
    doi, authors = doi_in(" ".join(links)), _authors(citation)
    # With a journal's name alone, the title is somewhere in the untagged text.
    if title or (venue and authors and "volume" not in fields):
        pages = "–".join(filter(None, map(fields.get, ("fpage", "lpage"))))
        place = (title and venue) or "", fields.get("volume", ""), pages
        year = _year(fields.get("year") or text_of(citation))
        return Work((title or venue or "").rstrip("."), authors, year, *place, doi)
    whole = _SPACED.sub("", " ".join(" ".join(citation.itertext())[:_LONGEST].split()))
    year = _year(fields.get("year") or whole)
    return Work(authors=authors, year=year, doi=doi or doi_in(whole), text=whole)


def _year(text: str) -> str:
    found = _YEAR.search(text)
    return found[0] if found else ""


def own_work(front: Element) -> Work:
    meta = front.find("article-meta")
    meta = front if meta is None else meta
    people = meta.iterfind("contrib-group/contrib[@contrib-type='author']")
    return Work(
        title=text_of(meta.find("title-group/article-title")),
        authors=tuple(name for each in people for name in _authors(each)[:1])[:_MOST_AUTHORS],
        year=text_of(meta.find("pub-date/year")),
        venue=text_of(front.find(".//journal-title")),
        doi=doi_in(text_of(meta.find("article-id[@pub-id-type='doi']"))),
    )


def _authors(citation: Element) -> tuple[str, ...]:
    found = []
    for name in citation.iter("name", "string-name", "collab"):
        if name.getparent().get("person-group-type", "author") == "author":
            parts = {part.tag: (part.text or "").strip() for part in name}
            family, given = parts.get("surname"), parts.get("given-names")
            found.append(f"{family}, {given}" if family and given else family or text_of(name))
    return tuple(filter(None, found))[:_MOST_AUTHORS]

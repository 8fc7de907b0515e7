"""The full parses of ACLSum's papers (Takeshita et al., 2024), from its authors' package."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from swarmsum.data.text import tidy_spacing
from swarmsum.survey.articles.article import FORMULA, Article, SectionName, Work
from swarmsum.survey.articles.marks import RESERVED, Marks
from swarmsum.survey.articles.paragraphs import add_paragraph
from swarmsum.survey.articles.sections import section_of

_AUTHOR_AND_YEAR = re.compile(r"([^\W\d][\w'’-]+)\D*?((?:19|20)\d\d)")
_BEFORE_ITS_YEAR = re.compile(r"[A-Z][\w'’-]+(?: et al\.?| and [A-Z][\w'’-]+)?,? ?$")


def read_papers() -> Iterator[Article]:
    from aclsum import ACLSum

    splits: Any = ("train", "val", "test")
    for split in splits:
        for paper in ACLSum(split):
            yield _article(paper.id, paper.title, paper.get_fulltext_parse())


def _article(name: str, title: str, parse: Mapping[str, Any]) -> Article:
    content, year = parse["pdf_parse"], name[:4] if name[0].isdigit() else _full_year(name[1:3])
    own = Work(title, _authors(parse), year, "ACL Anthology")
    places = {key: place for place, key in enumerate(content["bib_entries"])}
    works = [_work(entry) for entry in content["bib_entries"].values()]
    article = Article(name, f"https://aclanthology.org/{name}/", own, works)
    by_number: dict[str, SectionName] = {}
    section: SectionName = "introduction"
    for number, paragraph in enumerate(content["body_text"], 1):
        # The parses don't nest their sections, and a subsection often lacks its number.
        top = (paragraph["sec_num"] or "").partition(".")[0]
        named = section_of(paragraph["section"] or "", "introduction" in article.passages)
        section = (
            by_number.setdefault(top, named) if top else section if named == "other" else named
        )
        marks = Marks({})
        add_paragraph(article, _marked(paragraph, marks, places, works), marks, section, number)
    return article


def _marked(
    paragraph: Mapping[str, Any], marks: Marks, places: Mapping[str, int], works: list[Work]
) -> str:
    text, parts, done = RESERVED.sub(" ", paragraph["text"]), [], 0
    for span in sorted(paragraph["cite_spans"], key=lambda each: each["start"]):
        shown = text[span["start"] : span["end"]]
        place = places.get(span["ref_id"])
        if place is None:
            before = _BEFORE_ITS_YEAR.search(text[max(span["start"] - 60, 0) : span["start"]])
            has_name = _AUTHOR_AND_YEAR.search(shown) or not before
            place = _found(shown if has_name or not before else before[0] + shown, works)
        if place is not None and span["start"] >= done:
            parts += [text[done : span["start"]], marks.cite(shown, [place])]
            done = span["end"]
    return tidy_spacing("".join([*parts, text[done:]]).replace("EQUATION", FORMULA))


def _found(mention: str, works: list[Work]) -> int | None:
    """For a citation that the parser didn't link. Failing one match, the mention is the work."""
    found = _AUTHOR_AND_YEAR.search(mention)
    if not found:
        return None
    name, year = found.groups()
    firsts = ((place, work.authors[0]) for place, work in enumerate(works) if work.authors)
    fitting = [place for place, first in firsts if name in first and works[place].year == year]
    if len(fitting) == 1:
        return fitting[0]
    bare = Work(year=year, text=" ".join(re.sub(r"[()\[\];]", " ", mention).split()).rstrip(","))
    if bare not in works:
        works.append(bare)
    return works.index(bare)


def _work(entry: Mapping[str, Any]) -> Work:
    year, doi = str(entry["year"] or ""), "".join(entry["other_ids"].get("DOI", [])[:1])
    if not entry["title"]:
        return Work(authors=_authors(entry), year=year, doi=doi, text=entry["raw_text"] or "")
    place = entry["venue"] or "", entry["volume"] or "", (entry["pages"] or "").replace("--", "–")
    return Work(entry["title"].rstrip("."), _authors(entry), year, *place, doi)


def _authors(entry: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(
        ", ".join(filter(None, [each["last"], each["first"]])) for each in entry["authors"]
    )


def _full_year(digits: str) -> str:
    return f"{19 if digits > '60' else 20}{digits}"

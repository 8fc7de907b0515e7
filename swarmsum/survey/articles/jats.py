"""Articles in JATS, and in the NLM formats before it. Nothing is fetched."""

import hashlib
import re
from collections.abc import Iterator
from html.entities import html5
from urllib.parse import quote

from lxml import etree

from swarmsum.survey.articles.article import FORMULA, Article, SectionName, Work
from swarmsum.survey.articles.marks import RESERVED, Marks
from swarmsum.survey.articles.paragraphs import PASSAGES, add_paragraph
from swarmsum.survey.articles.references import Element, cited_work, own_work, text_of
from swarmsum.survey.articles.sections import section_of

_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z][A-Za-z0-9.]{0,31});")
_APART = """fig fig-group table-wrap table-wrap-group supplementary-material fn ref-list media
    tex-math {*}annotation label index-term array""".split()
_BLOCKS = ("p", "title", "term")
_HOMES = {
    "pmcid": "https://pmc.ncbi.nlm.nih.gov/articles/PMC",
    "pmc": "https://pmc.ncbi.nlm.nih.gov/articles/PMC",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/",
}


class Damaged(ValueError):
    pass


def articles_in(content: bytes) -> list[Article]:
    return [_read(root) for root in _parsed(content)]


def _parsed(content: bytes) -> list[Element]:
    """A file's articles: one, or all of a set such as PubMed Central's."""
    # The DTD's named characters are HTML's. libxml2 bounds the growth of a file's own entities.
    # Leave collect_ids alone: turning it off makes libxml2 load the DTD.
    parser = etree.XMLParser(
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(_ENTITY.sub(_as_numbers, content.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        raise Damaged(f"it isn't well-formed XML: {error.msg}") from None
    articles = [each for each in root.iter("{*}article") if each.find("{*}front") is not None]
    if not articles:
        raise Damaged(f"it holds no JATS article, but <{etree.QName(root).localname}>")
    for article in articles:
        prefix = article.tag.removesuffix("article")
        for element in article.iter(f"{prefix}*") if prefix else ():
            element.tag = element.tag.removeprefix(prefix)
    return articles


def _as_numbers(entity: re.Match[bytes]) -> bytes:
    known = html5.get(f"{entity[1].decode()};")
    return b"".join(b"&#%d;" % ord(each) for each in known) if known else entity[0]


def _read(root: Element) -> Article:
    own, body = own_work(root.find("front")), root.find("body")
    # Reviews and replies are sub-articles, with references of their own.
    references = [ref for part in root.iterchildren("body", "back") for ref in part.iter("ref")]
    article = Article(*_identity(root, own), own, [cited_work(each) for each in references])
    if body is not None:
        try:
            _Body(article, references).read(body)
        except ValueError as error:
            raise Damaged(str(error)) from None
    return article


def _identity(root: Element, own: Work) -> tuple[str, str | None]:
    if own.doi:
        return own.doi.lower(), f"https://doi.org/{quote(own.doi)}"
    ids = {e.get("pub-id-type"): text_of(e) for e in root.iterfind("front/article-meta/article-id")}
    for kind, home in _HOMES.items():
        if (number := ids.get(kind, "").removeprefix("PMC")).isdecimal():
            return f"{'pmid:' if kind == 'pmid' else 'PMC'}{number}", f"{home}{number}/"
    words = " ".join("".join(root.itertext()).split())
    return f"sha256:{hashlib.sha256(words.encode()).hexdigest()[:16]}", None


class _Body:
    def __init__(self, article: Article, references: list[Element]) -> None:
        self._article, self._has_introduction = article, False
        self._places = {
            each.get("id"): place
            for place, reference in enumerate(references)
            for each in (reference, *reference)
            if each.get("id")
        }
        printed = [
            text_of(next(each.iterchildren("label"), None)).strip("[](). ") for each in references
        ]
        self._labels = {label or str(place + 1): place for place, label in enumerate(printed)}

    def read(self, body: Element) -> None:
        etree.strip_elements(body, *_APART, with_tail=False)
        for formula in list(body.iter("inline-formula", "disp-formula")):
            is_plain = formula.tag == "inline-formula" and len(list(formula.iter())) < 12
            text = "".join(text_of(formula).split()) if is_plain else ""
            formula.clear(keep_tail=True)
            formula.text = text or f" {FORMULA} "
        self._has_reserved = bool(RESERVED.search(_text(body)))
        is_linked = any(map(self._works_of, body.iter("xref")))
        for number, (paragraph, section) in enumerate(self._paragraphs(body, None), 1):
            links = [(each, self._works_of(each)) for each in paragraph.iter("xref")]
            if section in PASSAGES or not is_linked or any(works for _, works in links):
                self._add(paragraph, links, is_linked, section, number)

    def _works_of(self, link: Element) -> list[int]:
        return [self._places[name] for name in link.get("rid", "").split() if name in self._places]

    def _paragraphs(
        self, parent: Element, section: SectionName | None
    ) -> Iterator[tuple[Element, SectionName]]:
        """A subsection belongs to its section, unless it is related work."""
        is_opening = section is None
        for child in parent.iterchildren(etree.Element):
            if child.tag == "sec":
                is_settled = section not in (None, "introduction")
                own = section if section and is_settled else self._section(child, is_opening)
                is_opening = False
                is_apart = own == "related work" and section == "introduction"
                yield from self._paragraphs(child, own if is_apart or not section else section)
                continue
            inherited = section or ("introduction" if is_opening and child.tag == "p" else "other")
            if child.tag == "p":
                yield child, inherited
            else:
                yield from self._paragraphs(child, inherited)

    def _section(self, section: Element, is_first: bool) -> SectionName:
        title = text_of(section.find("title"))
        found = section_of(title, self._has_introduction)
        if found == "other":
            found = section_of(section.get("sec-type", ""), self._has_introduction)
        found = "introduction" if is_first and not title and found == "other" else found
        self._has_introduction |= found == "introduction"
        return found

    def _add(
        self,
        paragraph: Element,
        links: list[tuple[Element, list[int]]],
        is_linked: bool,
        section: SectionName,
        number: int,
    ) -> None:
        marks = Marks(self._labels)
        if self._has_reserved:
            for element in paragraph.iter():
                element.text = RESERVED.sub("", element.text or "")
                element.tail = RESERVED.sub("", element.tail or "")
        for link, works in links:
            if works:
                shown = "".join(link.itertext())
                link.clear(keep_tail=True)
                link.text = marks.cite(shown, works)
        for inner in paragraph.iterdescendants(*_BLOCKS):  # A list's items.
            inner.text, inner.tail = f" {inner.text or ''}", f" {inner.tail or ''}"
        for raised in paragraph.iter("sup"):
            raised.text = _raised(raised)
        text = _text(paragraph)
        add_paragraph(
            self._article, text if is_linked else marks.link_numbers(text), marks, section, number
        )


def _text(element: Element) -> str:
    return etree.tostring(element, encoding=str, method="text", with_tail=False)


_SUPERSCRIPTS = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")


def _raised(element: Element) -> str | None:
    """So that 10 to the 6 doesn't read as 106."""
    text = element.text
    is_number = text and not len(element) and re.fullmatch(r"[-−–+]?\d+\+?", text)
    return text.translate(_SUPERSCRIPTS) if is_number else text

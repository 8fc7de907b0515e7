"""A survey as Markdown, HTML, JSON or BibTeX. In each, text from an article stays text."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import jinja2

from swarmsum.escaping import latex_text, markdown_text
from swarmsum.survey.bibliography import Entry
from swarmsum.survey.document import Sentence, Survey

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def markdown(survey: Survey) -> str:
    blocks = [f"# {markdown_text(survey.query)}", f"{survey.note} {survey.quality}".strip()]
    for section in survey.sections:
        blocks += [f"## {markdown_text(section.label)}", "\n".join(map(_line, section.sentences))]
    listed = (
        f"{each.number}. {_block_text(each.text)}{f' <{each.url}>' if each.url else ''}"
        for each in survey.references
    )
    blocks += ["## References", "\n".join(listed)] if survey.references else []
    return "\n\n".join(blocks) + "\n"


def _line(sentence: Sentence) -> str:
    source = markdown_text(sentence.source).replace('"', r"\"")
    link = f'[↗]({sentence.url} "{source}")' if sentence.url else f"*({source})*"
    return f"{_block_text(sentence.text)} {link}"


def _block_text(text: str) -> str:
    """At a line's start, more signs would begin a heading or a list."""
    return re.sub(r"^(\d*)([#+=.)-])", r"\1\\\2", markdown_text(text))


def html(survey: Survey) -> str:
    return TEMPLATES.get_template("survey.html").render(survey=survey)


def bibtex(survey: Survey) -> str:
    return "\n".join(map(_bibtex_entry, survey.references))


def _bibtex_entry(entry: Entry) -> str:
    first = unicodedata.normalize("NFKD", "".join(entry.authors[:1]).partition(",")[0])
    key = f"{re.sub('[^a-z]', '', first.lower()) or 'work'}{entry.year}-{entry.number}"
    # Braces keep a title's capitals, and an organization's name in one piece.
    names = (
        _field(n) if ", " in n and " and " not in n else f"{{{_field(n)}}}" for n in entry.authors
    )
    fields = {
        "author": " and ".join(names),
        "title": entry.title and f"{{{_field(entry.title)}}}",
        "journal": _field(entry.venue),
        "year": _field(entry.year),
        "volume": _field(entry.volume),
        "pages": _field(entry.pages.replace("–", "--")),
        "doi": re.sub(r"[{}\\]", "", entry.doi or ""),
        "note": "" if entry.title else _field(entry.text),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if entry.venue else 'misc'}{{{key},\n{lines}}}\n"


def _field(text: str) -> str:
    """BibTeX counts even escaped braces, so one alone would end the field."""
    return latex_text(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


class Format(NamedTuple):
    render: Callable[[Survey], str]
    suffix: str
    media_type: str
    name: str


FORMATS = {
    "markdown": Format(markdown, ".md", "text/markdown", "Markdown"),
    "html": Format(html, ".html", "text/html", "HTML"),
    "json": Format(
        lambda s: s.model_dump_json(indent=2) + "\n", ".json", "application/json", "JSON"
    ),
    "bibtex": Format(bibtex, ".bib", "text/x-bibtex", "BibTeX"),
}

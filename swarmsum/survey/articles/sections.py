"""Which part of an article a heading stands for."""

import re

from swarmsum.survey.articles.article import SectionName

_SIGNS: dict[SectionName, str] = {
    "related work": r"(related|previous|prior|earlier) (works?|research|studies|literature)"
    r"|literature review|review of (the )?literature|state of the art$",
    "introduction": r"\bintro|^main( text)?$|^motivation$",
    "results": r"\bresults?\b|\bfindings\b|^experiments?$|^evaluation$|^analysis$"
    r"|^case (report|presentation)",
    "methods": r"method|\bmaterials? and|^materials$|experimental|procedures|\bapproach$|^models?$"
    r"|implementation|study design|\bset-?up$",
    "discussion": r"discussion|conclu|limitations|future (work|directions)|outlook",
}
_PATTERNS = {name: re.compile(signs) for name, signs in _SIGNS.items()}
_NUMBERING = re.compile(r"^(?:[\d.]+|[ivx]+\.|[a-z]\.)\s*")


def section_of(heading: str, has_introduction: bool) -> SectionName:
    """Some journals call the introduction Background; after one, that is related work."""
    heading = _NUMBERING.sub("", heading.strip().lower()).rstrip(".: ")
    if heading.startswith("experimental results"):
        return "results"
    named = next((name for name, signs in _PATTERNS.items() if signs.search(heading)), None)
    if named is None and heading.startswith("background"):
        return "related work" if has_introduction else "introduction"
    return named or "other"

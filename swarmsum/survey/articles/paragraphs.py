"""A paragraph's sentences, and which works each one cites."""

import re

from swarmsum.data.text import split_sentences
from swarmsum.survey.articles.article import MARK, Article, CitingSentence, SectionName, unmarked
from swarmsum.survey.articles.marks import Marks

PASSAGES = ("introduction", "related work")
_OPENERS = (
    "The|This|These|Those|That|In|It|Its|An?|We|Our|They|Their|There|However|Although|Thus|For|As|To"
    "|On|At|By|Most|Some|Many|Both|Such|When|While|Since|Moreover|Furthermore|Therefore|Recently"
)
# In general these stops would be an initial's or an abbreviation's, or lack a capital after them.
_SURE_END = re.compile(
    rf"\. (?:(?<={MARK}\. )(?=\w)|(?:(?<=\b[A-Z]\. )|(?<= al\. ))(?=(?:{_OPENERS}),? [\w{MARK}]))"
)
_CUT_SHORT = re.compile(
    r"(?:\b(?:Ae|An|Cx|Lu|Ph|ca|viz|[Nn]os?|Co|Ltd|sp|subsp|var|cv|Suppl)\.|\(.)$"
)
_LONGEST_ASIDE = 3


def add_paragraph(
    article: Article, text: str, marks: Marks, section: SectionName, number: int
) -> None:
    text, groups = marks.grouped(" ".join(text.split()))
    sentences, used = _sentences(text), 0
    for position, sentence in enumerate(sentences, 1):
        cites, used = groups[used : used + sentence.count(MARK)], used + sentence.count(MARK)
        if cites:
            article.sentences.append(CitingSentence(sentence, cites, section, number, position))
    if section in PASSAGES:
        article.passages.setdefault(section, []).extend(filter(None, map(unmarked, sentences)))


def _sentences(text: str) -> list[str]:
    pieces, found, start = split_sentences(_SURE_END.sub(".\n\n", text)), [], 0
    while start < len(pieces):
        end = start + 1
        while end < len(pieces) and _goes_on(pieces[start:end], pieces[end : end + _LONGEST_ASIDE]):
            end += 1
        found.append(" ".join(pieces[start:end]))
        start = end
    return found


def _goes_on(sentence: list[str], following: list[str]) -> bool:
    """A stop within brackets ends nothing, if they are closed soon."""
    if len(sentence) > _LONGEST_ASIDE:
        return False
    if _CUT_SHORT.search(sentence[-1][-8:]) and not re.match(rf"(?:{_OPENERS})\b", following[0]):
        return True
    return _open_brackets("".join(sentence)) > 0 and min(map(_open_brackets, following)) < 0


def _open_brackets(text: str) -> int:
    return text.count("(") - text.count(")") + text.count("[") - text.count("]")

"""Whether a sentence can be understood away from its article."""

import re

from swarmsum.survey.articles.article import FORMULA, MARK, CitingSentence

_CONNECTIVE = re.compile(
    r"(?:However|Moreover|Furthermore|Further|Additionally|In addition|Also|Thus|Therefore|Hence"
    r"|Indeed|In fact|For example|For instance|Similarly|Likewise|Conversely|(?:In|By) contrast"
    r"|On the (?:other hand|one hand|contrary)|Nevertheless|Nonetheless|Consequently|Besides|Yet"
    r"|Interestingly|Importantly|Notably|In particular|Specifically|Alternatively|Accordingly|Still"
    r"|As a result|Meanwhile|Instead|Unfortunately|(?:First|Second|Third|Last)(?:ly)?|Finally"
    r"|Briefly|Subsequently|Then|Next|Of note|Surprisingly|More specifically|In turn|Crucially), "
    r"|(?:However|Moreover|Furthermore|Thus|Therefore|Hence|Indeed|But|And|Yet|Similarly) (?=[a-z])"
)
_OPENS_BACKWARDS = re.compile(
    rf"[a-z]+ |[{MARK}(\[•\d]|(?:Th(?:is|ese|ose|at|ey|eir)|Its|Such|Both|He|She|Here|Another"
    r"|Others?|The (?:same|other|second|third|rest|remaining)|(?:A s|S)imilar|As expected)\b"
    r"|It (?!(?:is|was|has)(?: \w+){1,4} that)|(?:\S+ ){1,3}(?:this|these|those|they|both)\b"
    r"|(?:[^\s,;]+ ){4,7}(?:this|these)\b|The [a-z]+ (?:is|was|are|were|has|have|can|also)\b"
)
_OF_ITS_ARTICLE = re.compile(
    r"\b(?:(?:[Ww]e|[Oo]urs?|us|herein|here|latter|former|aforementioned|unpublished|see)\b"
    r"|(?:above|below)[,.)]|not shown|previously described"
    r"|(?:th(?:is|ese|at)|present|current) (?:stud(?:y|ies)|work|paper|article|results|findings)"
    r"|(?:Fig(?:ure)?s?\.?|Tables?|Section|Appendix|Eq(?:uation)?\.?|Text|File) ?\(?S?\d|S\d+ [FT]"
    r"|as (?:\w+ )?(?:described|detailed|reported)|(?:described|detailed) (?:previously|elsewhere))"
    rf"|{re.escape(FORMULA)}|https?:|[=∈∑→]"
)
_WAS_DONE = re.compile(r"\b(?:was|were)\b")
_ENDS_WHOLE = re.compile(r"[.!][\"”’)]?$")
_SHORTEST, _LONGEST = 7, 60


def without_connective(text: str) -> str:
    """`However,` answers a sentence that the survey doesn't have."""
    found = _CONNECTIVE.match(text)
    rest = text[found.end() :] if found else text
    # A name such as mRNA keeps its case.
    return rest[0].upper() + rest[1:] if found and rest.partition(" ")[0].islower() else rest


def stands_alone(sentence: CitingSentence) -> bool:
    text = sentence.text
    if sentence.section == "methods" and _WAS_DONE.search(text):
        return False
    return bool(
        _SHORTEST <= text.count(" ") + 1 - text.count(MARK) <= _LONGEST
        and _ENDS_WHOLE.search(text)
        and text.count("(") == text.count(")")
        and not _OPENS_BACKWARDS.match(text)
        and not _OF_ITS_ARTICLE.search(text)
    )

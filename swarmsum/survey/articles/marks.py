"""Citations in any style, brought into one form: a MARK for each group of works.

A reader puts a stand-in character into the paragraph for each citation, and all else is text.
"""

import re
from collections.abc import Mapping, Sequence

from swarmsum.survey.articles.article import MARK

_FIRST, _LAST = 0xF0000, 0xFFFFD
_MOST_IN_A_RANGE = 100
_ONE, _DASH = f"[{chr(_FIRST)}-{chr(_LAST)}]", "[-‐‑‒–—−]"
_RUN = rf"{_ONE}(?: {{0,2}}(?:[,;]|{_DASH}{{1,2}})? {{0,2}}{_ONE})*"
_PLACE = r"(?:[,:] ?(?:pp?\.|pages?|ch\.|chapter)? ?\d+(?:[-–]\d+)?)"
_HINT = (
    r"(?i:(?:e\. ?g\.|i\.e\.|cf\.|see also|see|for example|refs?\.?|reviewed (?:in|by))[,:]? ?)*"
)
_PARTICLES = frozenset("et al and van von de der den del da dos di la le".split())
STAND_IN = re.compile(_ONE)
RESERVED = re.compile(f"[{MARK}{chr(_FIRST)}-{chr(_LAST)}]")
_NUMBERS = rf"\d{{1,4}}[a-z]?(?: ?(?:,|{_DASH}) ?\d{{1,4}}[a-z]?)*"
_NUMERIC = re.compile(rf"([\[(]?) ?(?i:refs?\.? ?)?({_NUMBERS})? ?([\])]?[,;.]?)")
_UNLINKED = re.compile(rf"\[({_NUMBERS})\]")
# Each pattern that scans a paragraph begins with a plain character, which is much faster.
_OPEN_RANGE = re.compile(rf"({_ONE} ?{_DASH} ?)(\d{{1,3}})(?= ?[\]),])")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d[a-z]?(?:, ?[a-z](?![\w.]))*|in press|^[a-z]\b(?=[);,\]]*$)")
_BRACKETED = re.compile(rf"[\[(] {{0,2}}{_HINT} ?({_RUN}(?:,? and {_RUN})?){_PLACE}?[ ,;]?[\])]")
_ASIDE = re.compile(r"[(\[]([^()\[\]]{0,1500})[)\]]")
_CITATION = re.compile(rf"{_HINT}(.*?)({_ONE}(?:[, ]+{_ONE})*){_PLACE}?[., ]*")
_GROUP = re.compile(f"({_RUN})")
_BEFORE_COMMA = re.compile(rf"([,;])(?<=[a-z)].) {MARK}(?= )")
_AFTER_STOP = re.compile(rf"\.(?<! al\.)(?<!e\.g\.)(?<![Rr]ef\.) {MARK}(?= [A-Z]|$)")
_STILL_BRACKETED = re.compile(rf"{_ONE}[^()]{{0,12}}[\])]")
_TOUCHING = re.compile(rf"{MARK}(?=\w)")
_SQUARE_ASIDE = re.compile(rf"\[([^\[\]{MARK}]*{MARK}[^\[\]]*)\]")


class Marks:
    """Of one paragraph."""

    def __init__(self, labels: Mapping[str, int]) -> None:
        """`labels` has the place in the reference list of each number that is printed there."""
        self._labels = labels
        self._works: list[list[int]] = []
        self._dated: set[str] = set()

    def cite(self, shown: str, works: Sequence[int]) -> str:
        """What takes the place of a link that shows this text. Its names and brackets stay."""
        if len(works) == 1 and len(shown) < 4 and shown.isdecimal():
            return self._stand_in(works)
        shown = " ".join(shown.split())
        numeric, year = _NUMERIC.fullmatch(shown), _YEAR.search(shown)
        if numeric and not (year and year[0] not in self._labels):
            opening, numbers, closing = numeric.groups()
            # A link may show a range, and name only its first work or its ends.
            listed = self._listed(numbers or "")
            is_wider = len(listed) > len(works) and set(works) <= set(listed)
            return f"{opening}{self._stand_in(listed if is_wider else works)}{closing}"
        sign = self._stand_in(works)
        self._dated.add(sign)
        if not year:
            return f"{shown} {sign}"
        names = shown[: year.start()]
        return f"{names[:-2] + ' ' if names.endswith(', ') else names}{sign}{shown[year.end() :]}"

    def link_numbers(self, text: str) -> str:
        """For an article that prints [1] and links nothing."""
        return _UNLINKED.sub(lambda found: self._linked(found[1]) or found[0], text)

    def grouped(self, text: str) -> tuple[str, list[list[int]]]:
        """The paragraph with marks, and each one's works."""
        if not self._works:
            return text, []
        text = _OPEN_RANGE.sub(lambda end: end[1] + (self._linked(end[2]) or end[2]), text)
        text, count = _BRACKETED.subn(_inside, text)
        if count and _STILL_BRACKETED.search(text):  # As in ([1], [2]).
            text = _BRACKETED.sub(_inside, text)
        if self._dated:
            text = _ASIDE.sub(self._without_names, text)
        *cited, rest = _GROUP.split(text)
        text = "".join(f"{_before_a_mark(each)}{MARK}" for each in cited[::2]) + rest
        # A raised number stands after the punctuation.
        text = _AFTER_STOP.sub(f" {MARK}.", text)
        if any(each.endswith((",", ";")) for each in cited[::2]):
            text = _BEFORE_COMMA.sub(rf" {MARK}\1", text)
        text = _SQUARE_ASIDE.sub(r"(\1)", _TOUCHING.sub(f"{MARK} ", text))
        return text.strip(), list(map(self._works_in, cited[1::2]))

    def _stand_in(self, works: Sequence[int]) -> str:
        if _FIRST + len(self._works) > _LAST:
            raise ValueError("a paragraph has over 65,000 citations")
        self._works.append(list(works))
        return chr(_FIRST + len(self._works) - 1)

    def _linked(self, numbers: str) -> str | None:
        listed = self._listed(numbers)
        return self._stand_in(listed) if listed else None

    def _listed(self, numbers: str) -> list[int]:
        """Of `1, 4-6`. Nothing, unless each is a reference's label."""
        found: list[int] = []
        for part in numbers.replace(" ", "").split(","):
            ends = [self._labels.get(end) for end in re.split(_DASH, part)]
            if ends[0] is None or ends[-1] is None:
                return []
            found += _between(ends[0], ends[-1])
        return found

    def _works_in(self, run: str) -> list[int]:
        if len(run) == 1:
            return self._works[ord(run) - _FIRST]
        found: list[int] = []
        for separator, sign in re.findall(rf"(.*?)({_ONE})", run):
            own = self._works[ord(sign) - _FIRST]
            is_range = found and own and re.search(_DASH, separator)
            found += [*_between(found[-1], own[0]), *own] if is_range else own
        return list(dict.fromkeys(found))

    def _without_names(self, aside: re.Match[str]) -> str:
        """(NLI; Bowman et al., 2015; Lee, 2016) keeps only its first part, before the citations."""
        kept, signs = [], ""
        for item in aside[1].split(";") if STAND_IN.search(aside[1]) else ():
            cited, found = STAND_IN.findall(item), _CITATION.fullmatch(item.strip())
            if found and self._dated.issuperset(cited) and _are_names(found[1]):
                signs += "".join(cited)
            elif item.strip():
                kept.append(item.strip())
        if not signs:
            return aside[0]
        rest = "; ".join(kept)
        if not rest:
            return signs
        return f"({rest}; {signs})" if STAND_IN.search(rest) else f"({rest}) {signs}"


def _inside(bracketed: re.Match[str]) -> str:
    return " " + bracketed[1].replace(", and", ",").replace("and", ",")


def _before_a_mark(text: str) -> str:
    text = text.rstrip()
    text = text.removesuffix(",") if text.endswith("al.,") else text
    return text if text.endswith(("(", "[")) else f"{text} "


def _between(first: int, last: int) -> list[int]:
    return list(range(first, last + 1)) if 0 <= last - first < _MOST_IN_A_RANGE else [first, last]


def _are_names(text: str) -> bool:
    return all(
        not word.islower() or word in _PARTICLES for word in re.findall(r"[^\W\d][\w'’-]+", text)
    )

"""The shorter forms of a sentence that are still sentences."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, get_args

from swarmsum.data.cleaning import clean
from swarmsum.data.text import tidy_spacing, token_matches, tokenize
from swarmsum.models.trimming.clauses import (
    AUXILIARIES,
    DETERMINERS,
    NEGATIONS,
    PREPOSITIONS,
    SUBJECTS,
    SUBORDINATORS,
    is_clause,
    is_closed,
    listed,
    spare_verbs,
    verbs_in,
)

Cut = Literal["openings", "asides", "endings"]
CUTS: tuple[Cut, ...] = get_args(Cut)

_FEWEST_WORDS, _MOST_TOKENS, _MOST_OF_A_KIND = 5, 120, 4

# These patterns read a sentence's lowercased tokens, each followed by a space.
_CONNECTIVE = re.compile(
    r"(?:(?:however|moreover|furthermore|finally|lastly|therefore|thus|hence|consequently|herein"
    r"|additionally|specifically|meanwhile|nevertheless|subsequently|interestingly|importantly"
    r"|notably|firstly|secondly|thirdly|then|also|but|and|for (?:example|instance|this purpose)"
    r"|in (?:addition|contrast|particular|conclusion|summary|fact)(?! to | with )|to this end"
    r"|as a result(?! of )|on the other hand|here(?= (?:, |we ))"
    r"|in (?:this|the present|the current|our) (?:paper|study|work|article|research|review)"
    r"(?= (?:, |we |an? |the |two ))"
    r"|(?:first|second|third|next|overall|further|besides|instead|yet|so|now)(?= (?:, |we ))"
    r") (?:, )?)+"
)
_HEADING = re.compile(
    r"^(?:Background|Objectives?|Purpose|Aims?|Methods?|Results?|Conclusions?|Findings)"
    r"(?: and \w+)?:? (?=[A-Z][A-Za-z ])"
)
_FINDING = re.compile(
    r"(?:\S+ ){1,14}?(?:show(?:s|ed|n)?|finds?|found|(?:demonstrat|indicat|conclud|observ|prov)"
    r"e[sd]?|(?:reveal|confirm)(?:s|ed)?) that (?!.* and that |[(:\d] )(?:, )?"
)
_ADVERBIAL = PREPOSITIONS - listed("of without than between") | listed("based using given compared")
_CONCESSION = listed("although while whilst though since because")
# No ending is a contrast or an attribution, without which the rest could mislead.
_CLAUSE_ENDING = re.compile(
    r"; (?!however |but |although |while |whereas )"
    r"|, (?:which|where|who|while|whereas|whilst|because|since|as|when) "
    r"|(?:while|whereas|whilst|because|so that) "
    r"|(?:, )?and (?=(?:we|it|he|she|they|there|is|are|was|were|can|has|have|will) )"
    r"|, (?:and|so) (?=(?:the|this|these|an?|its|their|our) )"
)
_PHRASE_ENDING = re.compile(
    r", (?:and )?(?:such as|including|especially|particularly|namely|e\.g\.|i\.e\.|thus|thereby"
    r"|with|despite|after|as well as|\w{3,}ing (?:an?|the|that|to|in|its?|their|him)) "
    r"|(?:, )?(?:in order to|so as to|due to|owing to|because of|as well as"
    r"|(?:as |when )?compared (?:to|with)|in comparison (?:to|with)|in terms of|by means of"
    r"|with respect to|by \w{2,}ing|such as|after|despite|following (?:an?|the|his|her)) "
)
_ATTRIBUTION = re.compile(r"(?:^| )(?:according to|said|says|claimed|alleged) ")
_INTERVAL = re.compile(r"(?:second|minute|hour|day|week|month|year)s?|shortly|soon|long|c[ao]mes?")
_ASIDE = re.compile(
    r"\( (?!(?:[ivx]+|[a-h]|\d) \) )[^()]*\) |\[ [^\[\]]*\] "
    r"|(?<!\d ), \d\d? , (?!\d)|, (?:however|therefore|for example|in turn) , "
    r"|, (?:which|who|whose) [^,]*, (?=(?:is|are|was|were|has|have|had|can|will|said|\w+ed) )"
    r"|- - (?:(?!- - ).)*- - "
)
_APPOSITION = re.compile(r", (?:an?|the|from|of|\d\d? ,|such as|including|called) [^,]*, ")
_STARTS_A_PHRASE = (
    PREPOSITIONS - listed("of than between") | SUBORDINATORS | listed(", ; ( using based")
)
_NEEDS_MORE = re.compile(
    r"(?:^| )(?:(?<!is )(?<!are )(?<!was )(?<!were )(?<!been )\w+ed"
    r"|\w+(?:ing|al|ive|ous|ble|ful|ic)"
    r"|based|compared|related|associated|used|due|order|role|able|more|less|higher|lower|well|one|up"
    r"|(?:we|they|to|can|could|may|will|both|from) \S+) $"
)
_FILLER = listed("also then therefore thus finally")


def forms_of(sentence: str, cuts: Collection[Cut] = CUTS) -> list[str]:
    """The whole sentence comes first, without any heading or lead-in."""
    # Splitting tokenized text can leave a quotation's last mark before the next sentence.
    bare = sentence.removeprefix("’ ").removeprefix("' ")
    sentence = bare if is_closed(tokenize(bare)) else sentence
    if "openings" in cuts:
        sentence = clean(_HEADING.sub("", sentence), ["lead-in"]) or sentence
    tokens = token_matches(sentence)
    if not cuts or not _FEWEST_WORDS < len(tokens) <= _MOST_TOKENS or tokens[-1][0] != ".":
        return [tidy_spacing(sentence)]
    words = [token[0].lower() for token in tokens[:-1]]
    starts, ends, asides = [0], [len(words)], []
    if "openings" in cuts:
        starts += _some(_openings(words))
    if "asides" in cuts:
        asides = list(itertools.islice(_asides(words), _MOST_OF_A_KIND))
    without = [frozenset[int](), *map(frozenset, asides), frozenset().union(*asides)]
    if "endings" in cuts:
        plain = [place for place in range(len(words)) if place not in without[-1]]
        ends += _some(plain[each] for each in _endings([words[place] for place in plain]))

    forms = [tidy_spacing(sentence)]
    for start, end, skipped in itertools.product(starts, ends, dict.fromkeys(without)):
        kept = [place for place in range(start, end) if place not in skipped]
        left = [words[place] for place in kept]
        is_whole = end == len(words) or is_clause(left)
        if is_whole and is_closed(left) and sum(map(str.isalnum, left)) >= _FEWEST_WORDS:
            forms.append(_joined(sentence, tokens, kept))
    return list(dict.fromkeys(forms))


def is_scrap(sentence: str) -> bool:
    """A label, a score, or the introduction to a list."""
    words = tokenize(sentence.lower())
    is_short = sum(word[0].isalpha() for word in words) <= _FEWEST_WORDS
    return (is_short and not verbs_in(words)) or ":" in words[-2:]


def mended(unfinished: str) -> str | None:
    """A sentence that breaks off, cut back to its last whole phrase. None if no clause is left."""
    tokens = token_matches(unfinished)[:_MOST_TOKENS]
    words = [token[0].lower() for token in tokens]
    for place in reversed(range(_FEWEST_WORDS, len(words))):
        head = words[:place]
        is_open = _NEEDS_MORE.search(_line(head)) or ("between" in head and "and" not in head)
        if words[place] in _STARTS_A_PHRASE and is_clause(head) and not is_open:
            # What follows a negation may be just what it is about.
            return (
                _joined(unfinished, tokens, [*range(place)]) if NEGATIONS.isdisjoint(head) else None
            )
    return None


def _some(places: Iterator[int]) -> list[int]:
    return sorted(set(places))[:_MOST_OF_A_KIND]


def _line(words: Sequence[str]) -> str:
    return " ".join(words) + " "


def _openings(words: list[str]) -> Iterator[int]:
    """The places where the sentence could start."""
    start = 0
    if connective := _CONNECTIVE.match(_line(words)):
        start = connective[0].count(" ")
        if start < len(words) and words[start] not in AUXILIARIES:
            yield start
    rest = words[start:]
    if "," in rest:
        phrase, main = rest[: rest.index(",")], rest[rest.index(",") + 1 :]
        is_adverbial = phrase and phrase[0] in _ADVERBIAL and not verbs_in(phrase)
        is_concession = phrase and phrase[0] in _CONCESSION and verbs_in(phrase)
        if (is_adverbial or is_concession) and _opens_a_sentence(main):
            yield start + len(phrase) + 1
    if finding := _FINDING.match(_line(rest)):
        length = finding[0].count(" ")
        doubts = NEGATIONS | SUBORDINATORS | listed("to may might could would previous")
        if doubts.isdisjoint(rest[: length - 2]) and is_closed(rest[:length]):
            yield from [start + length] * (spare_verbs(rest[length:]) > -1)
    for place, word in enumerate(rest[:-2]):
        joins = 1 if word == ";" else 2 if word == "," and rest[place + 1] in ("and", "but") else 0
        if joins and {"that", ":"}.isdisjoint(rest[:place]) and is_clause(rest[:place]):
            yield from [start + place + joins] * _opens_a_sentence(rest[place + joins :])


def _opens_a_sentence(words: list[str]) -> bool:
    first = words[: words.index(",")] if "," in words else words
    is_subject = bool(first) and first[0] in (DETERMINERS | {"we"}) - listed("its their his her")
    return is_subject and is_clause(first)


def _asides(words: list[str]) -> Iterator[range]:
    line, verbs = _line(words), verbs_in(words)

    def places(match: re.Match[str]) -> range:
        return range(line.count(" ", 0, match.start()), line.count(" ", 0, match.end()))

    yield from (places(match) for match in _ASIDE.finditer(line) if match.start())
    if verbs and words[0] not in PREPOSITIONS | SUBORDINATORS:
        match = _APPOSITION.match(line, line.find(","))
        if match and places(match).stop == verbs[0]:
            yield places(match)
    for place, word in enumerate(words[1:-1], 1):
        if word in _FILLER and words[place - 1] in AUXILIARIES | SUBJECTS:
            yield from [range(place, place + 1)] * (words[place + 1] != ",")


def _endings(words: list[str]) -> Iterator[int]:
    """The places before which the sentence could end."""
    for place in range(_FEWEST_WORDS, len(words) - 1):
        head, tail = words[:place], words[place:]
        if ":" in head:  # A list may have begun.
            return
        line = _line(tail)
        if _ATTRIBUTION.search(line) or (tail[0] == "after" and _INTERVAL.fullmatch(head[-1])):
            continue
        # What follows a negation or a condition may be just what it is about.
        if tail[0] not in ",;" and not NEGATIONS.isdisjoint(head):
            continue
        if marker := _PHRASE_ENDING.match(line):
            own_verbs = 0
        elif marker := _CLAUSE_ENDING.match(line):
            own_verbs = 1
        else:
            continue
        # A verb too many belongs to a subject that would be left hanging.
        rest = tail[marker[0].count(" ") :]
        is_list = marker[0].startswith((", and", ", so")) and own_verbs and not verbs_in(rest)
        if spare_verbs(rest) <= own_verbs and not is_list and "only" not in head:
            yield place


def _joined(sentence: str, tokens: list[re.Match[str]], kept: list[int]) -> str:
    """Keeps the spacing within each run of tokens."""
    pieces = []
    for _, run in itertools.groupby(enumerate(kept), lambda pair: pair[1] - pair[0]):
        places = [place for _, place in run]
        pieces.append(sentence[tokens[places[0]].start() : tokens[places[-1]].end()])
    text = tidy_spacing(" ".join(pieces) + ".")
    is_capitalized = kept[0] and sentence[0].isupper() and tokens[kept[0]][0].islower()
    return text[0].upper() + text[1:] if is_capitalized else text

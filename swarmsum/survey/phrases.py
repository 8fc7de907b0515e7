"""Recurring noun phrases, found without a tagger: by their neighbours and endings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from swarmsum.survey.terms import term_of

_LONGEST, _SHORTEST_NOUN = 4, 7
_VERBS = """
    achieve acquire affect aim allow appear apply associate base become belong call carry cause
    compare compose confirm consider consist constitute contain contribute define demonstrate depend
    describe detect determine develop differ eliminate employ enable enhance evaluate examine
    exhibit exist explore find focus follow give help identify implicate improve include increase
    indicate induce infect inhibit interrupt introduce investigate involve know lead live make
    modulate observe obtain occur offer perform play prevent produce propose provide range receive
    recommend reduce relate rely remain report represent require reveal see seem serve show suggest
    take tend transmit treat undergo use utilize vary
"""
_PLAIN = """
    able available became become best better billion certain common commonly critical crucial
    current different done earlier early essential first five found four given good great greater
    high higher highest important initial key known large larger led likely low lower made main
    major million multiple new numerous particular possible potential present previous principal
    prior recent responsible second seen seven shown significant silico similar single situ six
    small specific studies study successful taken ten useful various vitro vivo worldwide
"""
_VAGUE = """
    ability absence addition amount analysis application approach area article aspect association
    author burden case change characteristic condition context data day decade development
    difference diversity effect evidence example fact factor field finding form group home human
    idea impact importance increase individual information inhibition instance issue kind knowledge
    lack level line literature majority management mechanism method model month need number
    occurrence order paper part people performance period point population presence problem process
    production proportion rate reason regulation research researcher result review risk role
    sensitivity series set situation study success system task technique term time total type value
    variety way week work world year
"""
_NEVER = frozenset(_PLAIN.split())
_VAGUE_TERMS = frozenset(map(term_of, _VAGUE.split()))
_VERB_FORMS = frozenset(
    root + ending
    for verb in _VERBS.split()
    for root in (verb, verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb))
    for ending in ("s", "es", "ed", "ing", "")
)
_NO_NOUN = re.compile(
    r"(?:[^e]ed|ly|ous|ive|[ai]ble|ful|less|ic|[^v]al|[ae]nt|like|borne|ary?|\.)$"
)
_NOUNS = re.compile(
    r"(?:ment|ient|agent|event|content|parent|rodent|student|accent|plant|infant|variant|mutant|fly"
    r"|trial|animal|mammal|signal|material|hospital|objective|adjective|table|variable|topic|clinic"
    r"|antibiotic|family|assembly|supply|grammar|library|summary|dictionary|vocabulary|metric"
    r"|logic|italy)$"
)
_BEFORE_A_NOUN = frozenset("the a an of in for with on by from against as between".split())


@dataclass(frozen=True)
class Phrase:
    text: str
    """As it is most often written."""
    terms: tuple[str, ...]
    rows: frozenset[int]
    """The sentences that have it."""


def phrases_in(sentences: Sequence[list[str]], asked: Set[str] = frozenset()) -> list[Phrase]:
    """Each is in two of the tokenized sentences, often stands whole, and says more than `asked`."""
    rows: dict[tuple[str, ...], set[int]] = defaultdict(set)
    whole: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row, tokens in enumerate(sentences):
        for start, end in _runs(tokens):
            terms = tuple(map(term_of, tokens[start:end]))
            for first in range(len(terms)):
                for last in range(first + 1, min(first + _LONGEST, len(terms)) + 1):
                    rows[terms[first:last]].add(row)
            # One word alone may be a verb, unless an article or a preposition stands before it.
            is_placed = end - start > 1 or (start and tokens[start - 1] in _BEFORE_A_NOUN)
            # Before `study`, the words are only the start of a phrase.
            is_cut = end < len(tokens) and tokens[end] in ("study", "studies")
            if is_placed and not is_cut and len(terms) <= _LONGEST and _may_end(tokens[end - 1]):
                whole[terms][" ".join(tokens[start:end])] += 1
    return [
        Phrase(_usual(forms), terms, frozenset(rows[terms]))
        for terms, forms in whole.items()
        if len(rows[terms]) > 1
        and forms.total() >= max(2, len(rows[terms]) / 4)
        and not asked >= {*terms} - _VAGUE_TERMS
        and _says_enough(_usual(forms))
    ]


def _runs(tokens: list[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for place, token in enumerate([*tokens, ""]):
        if not _may_belong(token):
            if place > start:
                yield start, place
            start = place + 1


@lru_cache(maxsize=2**16)
def _may_belong(token: str) -> bool:
    word = token.lower()
    is_adverb = word.endswith("ly") and not _NOUNS.search(word)
    return bool(term_of(token)) and word not in _NEVER and word not in _VERB_FORMS and not is_adverb


def is_telling(token: str) -> bool:
    """Whether the word says something of a topic."""
    return _may_belong(token) and term_of(token) not in _VAGUE_TERMS and len(token) > 2


def _may_end(token: str) -> bool:
    has_capital = token[1:] != token[1:].lower()
    return has_capital or not _NO_NOUN.search(token) or bool(_NOUNS.search(token))


def _says_enough(text: str) -> bool:
    """A short, common noun alone has many senses, as `state` does."""
    return " " in text or len(text) >= (_SHORTEST_NOUN if text.islower() else 3)


def _usual(forms: Counter[str]) -> str:
    return max(forms, key=lambda form: (forms[form], form))

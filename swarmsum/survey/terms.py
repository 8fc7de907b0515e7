"""The words that carry a sentence's topic."""

import re
from functools import lru_cache

from swarmsum.metrics.porter import stem

TOKEN = re.compile(r"\w+(?:[-‐/'’]\w+)*(?:(?<=\b[A-Z])\.(?= [a-z]{3})|(?<=\bAe)\.)?|[^\w\s]")
FUNCTION_WORDS = frozenset(
    """a about above across after again against al all almost along already also although always am
    among amongst an and another any are around as at be because been before being below besides
    between beyond both but by can cannot could despite did do does due during e each eg either
    else especially et etc even ever every few for from further furthermore g had has have having he
    hence her here his how however i ie if in indeed instead into is it its itself just least less
    like many may me might more moreover most much must my namely neither nevertheless no nor not
    now of often on once one only onto or other others otherwise our out over per rather s same
    several shall she should since so some still such than that the their them themselves then
    there thereby therefore these they this those though three through throughout thus to together
    too toward towards two under unless unlike until up upon us versus very via vs was we well were
    what when where whereas whether which while who whom whose why will with within without would
    yet you your""".split()
)


@lru_cache(maxsize=2**17)
def term_of(token: str) -> str:
    """Its stem, or nothing for a function word, a number or a sign."""
    word = token.lower().removesuffix("'s").removesuffix("’s")
    if word in FUNCTION_WORDS and not (token.isupper() and len(token) > 1):
        return ""
    if not any(map(str.isalpha, word)):
        return ""
    return stem(word) if len(word) > 3 and word.isascii() else word


def terms_of(text: str) -> list[str]:
    return list(filter(None, map(term_of, TOKEN.findall(text))))

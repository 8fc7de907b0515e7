"""Porter's stemmer (1980), with the departures that NLTK makes and rouge-score therefore inherits.

Importing NLTK takes as long as scoring ten thousand summaries, so it is only the tests' oracle.
"""

import re

_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{word + s: word for word in ("inning", "outing", "canning") for s in ("", "s")},
}


def _suffix_rules(text: str) -> tuple[re.Pattern[str], dict[str, str]]:
    replacements = dict(rule.partition(">")[::2] for rule in text.split())
    # The leftmost match is the longest suffix.
    return re.compile(f"(?:{'|'.join(replacements)})$"), replacements


_DOUBLE_SUFFIXES = _suffix_rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e "
    "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous "
    "aliti>al iviti>ive biliti>ble fulli>ful"
)
_ADJECTIVE_SUFFIXES = _suffix_rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_LAST_SUFFIXES = _suffix_rules(
    "al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive ize"
)


def _shape(word: str) -> str:
    """A v for each vowel and a c for each consonant. Y is a vowel after a consonant."""
    shape, kind = "", "v"
    for letter in word:
        kind = "v" if letter in "aeiou" or (letter == "y" and kind == "c") else "c"
        shape += kind
    return shape


def _measure(stem: str) -> int:
    return _shape(stem).count("vc")


def _is_short(stem: str) -> bool:
    shape = _shape(stem)
    ends_short = shape == "vc" or (shape.endswith("cvc") and stem[-1] not in "wxy")
    return ends_short and shape.count("vc") == 1


def _replace(word: str, rules: tuple[re.Pattern[str], dict[str, str]], measure: int) -> str:
    found = rules[0].search(word)
    if found and _measure(word[: found.start()]) >= measure:
        return word[: found.start()] + rules[1][found[0]]
    return word


def _singular(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    base = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if base == word or "v" not in _shape(base):
        return word
    if base.endswith(base[-1] * 2) and _shape(base)[-1] == "c":
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if base.endswith(("at", "bl", "iz")) or _is_short(base) else base


def stem(word: str) -> str:
    """`word` is in lower case and has at least three letters."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _without_tense(_singular(word))
    if word.endswith("y") and len(word) > 2 and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replace(_replace(word, _DOUBLE_SUFFIXES, 1), _ADJECTIVE_SUFFIXES, 1)
    if not word.endswith("ion") or word.endswith(("sion", "tion")):
        word = _replace(word, _LAST_SUFFIXES, 2)
    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word

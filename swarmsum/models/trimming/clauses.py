"""Whether some lowercased English words make a whole clause.

There is no parser here. A verb counts only where it can hardly be anything else, so in doubt, and
in any other language, the answer is no and a sentence stays as it is.
"""

from collections.abc import Sequence


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


AUXILIARIES = listed(
    "is are was were am has have had can cannot could will would may might shall should must do "
    "does did isn't aren't wasn't weren't hasn't haven't can't won't don't doesn't didn't"
)
DETERMINERS = listed(
    "a an the this these those our their its his her some several many most all both each no "
    "two three four five"
)
PREPOSITIONS = listed(
    "of in on at for with by from to into over under through during between among against about "
    "as via within without than across after before despite unlike like"
)
SUBJECTS = listed("we i he she they")
SUBORDINATORS = listed(
    "that which who whom whose where when while whereas whilst although though because if unless "
    "whether how what why until since"
)
NEGATIONS = listed("no not never neither nor cannot t n't none without only hardly rarely")

_FINITE = AUXILIARIES | listed(
    "shows proposes presents provides describes introduces investigates examines explores "
    "demonstrates indicates suggests reveals achieves outperforms improves allows enables offers "
    "aims focuses consists involves includes requires contains combines considers discusses "
    "develops evaluates analyzes analyses compares reduces produces generates performs makes "
    "leads depends remains becomes exhibits employs utilizes applies extends identifies gives "
    "takes helps seems appears occurs affects represents says believes wants insists admits "
    "showed became took gave came went began fell grew saw wrote spoke died occurred"
)
_PAST = listed("found made led won lost left told said met sent held hit built kept spent")
_OBJECTS = (DETERMINERS | listed("that him them it")) - listed("this most each")
_BEFORE_NO_VERB = DETERMINERS - {"this", "these"} | PREPOSITIONS | listed("be been being ,")
_CANT_END = DETERMINERS | PREPOSITIONS | SUBORDINATORS | SUBJECTS | _FINITE
_CANT_END |= listed(", ; : - and or but be been being not also so such then thus even just only")


def verbs_in(words: Sequence[str]) -> list[int]:
    """The places of the finite verbs."""
    places: list[int] = []
    for place, word in enumerate(words):
        before, after = words[place - 1] if place else "", words[place + 1 : place + 2]
        if before in AUXILIARIES or (before in _BEFORE_NO_VERB and word not in AUXILIARIES):
            continue
        if before == "to" or (places and places[-1] == place - 1):
            continue
        is_past = word in _PAST or (word.endswith("ed") and len(word) > 4)
        has_object = bool(after) and (after[0] in _OBJECTS or after[0].isdigit())
        follows_auxiliary = not AUXILIARIES.isdisjoint(words[max(place - 3, 0) : place])
        if word in _FINITE or before in SUBJECTS or (is_past and has_object > follows_auxiliary):
            places.append(place)
    return places


def spare_verbs(words: Sequence[str]) -> int:
    """The finite verbs beyond one for each dependent clause."""
    return len(verbs_in(words)) - sum(word in SUBORDINATORS for word in words)


def is_clause(words: Sequence[str]) -> bool:
    """It has a main verb, with something before and after it, and nothing is left open."""
    verbs = verbs_in(words)
    if not verbs or verbs[0] == 0 or words[-1] in _CANT_END or words[-1].endswith("ly"):
        return False
    opened = [place for place, word in enumerate(words) if word in SUBORDINATORS]
    if opened and (opened[-1] > verbs[-1] or (opened[0] < verbs[0] and spare_verbs(words) < 1)):
        return False
    return verbs[-1] < len(words) - 1 and is_closed(words)


def is_closed(words: Sequence[str]) -> bool:
    """No bracket or quotation is open, or was opened elsewhere."""
    # In tokenized text, the apostrophe of 's and n't stands apart as a quotation mark does.
    marks = [
        word
        for word, after in zip(words, [*words[1:], ""], strict=True)
        if word != "'" or after not in ("s", "re", "ve", "ll", "d", "m")
    ]
    paired = all(marks.count(left) == marks.count(right) for left, right in ("()", "[]", "“”"))
    return paired and not any(marks.count(quote) % 2 for quote in "\"'")

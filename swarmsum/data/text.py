"""Sentences, tokens and spacing, for ordinary text and for lowercased, tokenized text alike.

Libraries' sentence splitters lean on capitals, which CNN/DailyMail as usually shared doesn't have.
"""

import re
import unicodedata

import regex

# Scripts written without spaces get a token for each character.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN_PATTERN = r"(?:[A-Za-z]\.){2,}|%(w)s+(?:(?:[-'’]|(?<=\d)[.,:](?=\d))%(w)s+)*|\S"
_ASCII_TOKEN = re.compile(_TOKEN_PATTERN % {"w": r"\w"})
_TOKEN = regex.compile(_TOKEN_PATTERN % {"w": rf"[\w--[{UNSPACED}]]"}, regex.V1)

_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_STOP = re.compile(r"""[.!?](?:["'”’)\]]| (?:''|”|\))){0,3} |[。！？][”」』]? ?""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\[])(?:(?i:al|cf|vs|viz|figs?|eqs?|refs?|approx|resp|mrs?|dr|prof|st|lt|gen"
    r"|sen|rep|gov|col|sgt|capt|rev|jr|inc|corp|(?:[a-z]\.)+[a-z])|[A-Z]|Ms|No)$"
)
# Tokenizers set a sentence's own stop apart, but some do that to these too.
_NEVER_LAST = re.compile(
    r"(?:^|[\s(\[])(?:[Ee]\.g|[Ii]\.e|w\.r\.t|al|cf|vs|viz|approx|[Mm]rs?|[Dd]r|[Pp]rof) $"
)
_LOOSE_SPACING = [
    (re.compile(r"(?<=\S) (?=[.,;:!?%)\]}”]+(?:[\s\"'”’]|$))"), ""),
    (re.compile(r"(?<=[(\[{“]) |(?<=[$£€]) (?=\d)"), ""),
    (re.compile(r"(?<=\w) (?=(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b)"), ""),
    (re.compile(r'(?<!\S)" ([^"]{1,500}?) ?"(?!\w)'), r'"\1"'),
]


def token_matches(sentence: str) -> list[re.Match[str]]:
    return list((_ASCII_TOKEN if sentence.isascii() else _TOKEN).finditer(sentence))


def tokenize(sentence: str) -> list[str]:
    """Words, with inner hyphens and apostrophes; numbers; and single punctuation marks."""
    return (_ASCII_TOKEN if sentence.isascii() else _TOKEN).findall(sentence)


def split_sentences(text: str) -> list[str]:
    """A blank line ends a sentence. A single line break doesn't, as text may be hard-wrapped."""
    text = unicodedata.normalize("NFC", text)
    uncased = text == text.lower()
    sentences = []
    for paragraph in _PARAGRAPH_END.split(text):
        paragraph, start = " ".join(paragraph.split()), 0
        for stop in _STOP.finditer(paragraph):
            if _ends_sentence(paragraph, stop, uncased):
                sentences.append(paragraph[start : stop.end()].strip())
                start = stop.end()
        sentences.append(paragraph[start:])
    return [sentence for sentence in sentences if sentence]


def _ends_sentence(paragraph: str, stop: re.Match[str], uncased: bool) -> bool:
    before = paragraph[max(0, stop.start() - 12) : stop.start()]
    following = paragraph[stop.end() : stop.end() + 1]
    if following in ",;:).":
        return False
    if before.endswith(" "):
        if stop[0][0] == "." and _NEVER_LAST.search(before):
            return False
        shortened = before.endswith(" etc ") or _ABBREVIATION.search(before[:-1])
        return uncased or not (shortened and following.islower())
    if stop[0][0] == "." and _ABBREVIATION.search(before):
        return False
    return uncased or not following.islower()


def summary_sentences(summary: str) -> list[str]:
    """In a summary, every line break ends a sentence too."""
    return split_sentences(summary.replace("\n", "\n\n"))


def tidy_spacing(sentence: str) -> str:
    """Removes the spaces that tokenizing puts around punctuation."""
    for pattern, replacement in _LOOSE_SPACING:
        sentence = pattern.sub(replacement, sentence)
    return sentence

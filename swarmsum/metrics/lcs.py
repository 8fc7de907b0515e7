"""Longest common subsequences, a whole column of the table at a time (Hyyrö, 2004).

A column is an integer with a bit for each of the reference's words. The bit is 0 where the
table's value rises.
"""

from collections.abc import Sequence


def _positions(words: Sequence[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    bit = 1
    for word in words:
        positions[word] = positions.get(word, 0) | bit
        bit <<= 1
    return positions


def lcs_length(reference: Sequence[str], prediction: Sequence[str]) -> int:
    column = everything = (1 << len(reference)) - 1
    for matches in filter(None, map(_positions(reference).get, prediction)):
        carried = column & matches
        column = (column + carried) | (column - carried)
    return len(reference) - (column & everything).bit_count()


def union_lcs(reference: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """The reference's words that lie on its LCS with any of the sentences.

    Among equally long subsequences this picks the one that rouge-score does, on which Lsum depends.
    """
    positions, everything = _positions(reference), (1 << len(reference)) - 1
    union = 0
    for sentence in sentences:
        column, columns, after_match = everything, [], False
        for matches in map(positions.get, sentence):
            if matches:
                carried = column & matches
                column = (column + carried) | (column - carried)
                columns.append((matches, matches | ~column))
                after_match = True
            elif after_match:  # A run of words that match nothing acts like one such word.
                columns.append((0, ~column))
                after_match = False

        # Walking back, each column is climbed to its first match or rise.
        ahead = everything
        for matches, stops in reversed(columns):
            row = (stops & ahead).bit_length()
            if not row:
                break
            bit = 1 << (row - 1)
            if matches & bit:
                union |= bit
                ahead = bit - 1
            else:
                ahead = 2 * bit - 1
    return [word for index, word in enumerate(reference) if union >> index & 1]

"""Choosing a survey's sections, and their sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from swarmsum.survey.articles.article import SECTIONS
from swarmsum.survey.clustering.cluster import Cluster
from swarmsum.survey.found import Found
from swarmsum.survey.ranking import RANKINGS
from swarmsum.survey.settings import WritingSettings

OTHER = "Other findings"
DUPLICATE = 0.5
"""Two sentences with a higher cosine say the same."""


@dataclass
class Choice:
    label: str
    rows: np.ndarray
    """The sentences of its sub-topic."""
    named: frozenset[int] = frozenset()
    """Those that have the label's words. They are taken first."""
    chosen: list[int] = field(default_factory=list)


def choose(found: Found, clusters: Sequence[Cluster], settings: WritingSettings) -> list[Choice]:
    """No sentence is used twice."""
    sections = _filled(found, clusters if settings.proportional else [], settings)
    if not settings.proportional:
        sections = _grouped(sections[0], clusters)
    for section in sections:  # What introductions say is the more general, so it comes first.
        section.chosen.sort(key=lambda row: SECTIONS.index(found.hits[row].sentence.section))
    sections = sorted(filter(lambda s: s.chosen, sections), key=lambda s: -len(s.rows))
    headed, others = ([s for s in sections if (s.label == OTHER) == last] for last in (False, True))
    for other in others:  # It could choose from all sentences, but counts only those left to it.
        elsewhere = {row for section in headed for row in section.rows} - {*other.chosen}
        other.rows = np.setdiff1d(other.rows, list(elsewhere))
    return headed + others


def _grouped(whole: Choice, clusters: Sequence[Cluster]) -> list[Choice]:
    """Puts sentences that are already chosen under headings."""
    sections = _by_coverage(clusters, frozenset(whole.rows.tolist()) - {*whole.chosen})
    for row in list(whole.chosen):
        if home := next((each for each in sections if row in each.rows), None):
            home.chosen.append(row)
            whole.chosen.remove(row)
    return [*sections, whole]


def _filled(found: Found, clusters: Sequence[Cluster], settings: WritingSettings) -> list[Choice]:
    """Sections get sentences in proportion to their size."""
    costs = np.array([len(text.split()) if settings.words else 1 for text in found.texts])
    left = settings.words or max(round(settings.share * found.retrieved), 1)
    waiting = _by_coverage(clusters)
    wanted = math.ceil(left / costs.mean() / settings.section_sentences)
    sections, waiting = waiting[:wanted], waiting[wanted:]
    waiting.append(Choice(OTHER, np.arange(len(found))))
    ranking, growing = RANKINGS[settings.ranking](found, settings), list(sections)
    while growing or waiting:
        if not growing:  # Those so far have run out.
            sections.append(waiting.pop(0))
            growing.append(sections[-1])
        # Each has its first two before any has more.
        section = max(growing, key=lambda s: (len(s.chosen) < 2, len(s.rows) / (len(s.chosen) + 1)))
        fresh = section.rows[ranking.repeated[section.rows] <= DUPLICATE]
        if not len(fresh):
            growing = [each for each in growing if each is not section]
            continue
        fresh = np.array([row for row in fresh.tolist() if row in section.named] or fresh)
        best = int(fresh[ranking.scores(fresh).argmax()])
        # A sentence is taken if that brings the survey nearer to its length.
        if costs[best] > 2 * left and any(each.chosen for each in sections):
            break
        section.chosen.append(best)
        ranking.take(best)
        left -= costs[best]
    return sections


def _by_coverage(
    clusters: Sequence[Cluster], covered: frozenset[int] = frozenset()
) -> list[Choice]:
    """Each next one has the most sentences that those before it lack."""
    ordered, left = [], list(clusters)
    while left:
        best = max(left, key=lambda each: len(each.rows - covered))
        if len(best.rows - covered) < 2:
            break
        left.remove(best)
        covered |= best.rows
        ordered.append(Choice(best.heading, np.array(sorted(best.rows)), best.named))
    return ordered

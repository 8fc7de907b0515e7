"""How a survey is written. The defaults are those that CitationAS's raters liked best."""

from typing import Literal

from swarmsum.models.base import Settings, setting

MAX_RETRIEVED, MAX_WORDS = 2000, 50_000


def _weight(default: float, section: str) -> float:
    return setting(default, "decode", f"With `location`, of sentences from {section}.", ge=0, le=1)


class WritingSettings(Settings):
    retrieved: int = setting(500, "decode", "Sentences to search for.", ge=1, le=MAX_RETRIEVED)
    clusterer: Literal["lingo", "suffix-tree", "k-means"] = setting(
        "lingo", "decode", "How sentences are grouped into sub-topics."
    )
    merging: Literal["word2vec", "wordnet", "both", "none"] = setting(
        "word2vec", "decode", "What tells that two sub-topics' labels mean the same."
    )
    merge_above: float = setting(0.85, "decode", "The similarity at which they merge.", ge=0, le=1)
    ranking: Literal["mmr", "tf-idf", "coverage"] = setting(
        "mmr", "decode", "By marginal relevance, mean term weight, or the usual wording added."
    )
    relevance: float = setting(
        0.7, "decode", "MMR's weight on the query, against repetition.", ge=0, le=1
    )
    focus: float = setting(
        1.0, "decode", "For `coverage`: a sentence counts by this power of its score.", ge=0, le=20
    )
    location: bool = setting(True, "decode", "Scores are multiplied by their section's weight.")
    introduction_weight: float = _weight(0.15, "introductions")
    related_work_weight: float = _weight(0.15, "related work")
    methods_weight: float = _weight(0.3, "methods")
    results_weight: float = _weight(0.3, "results")
    discussion_weight: float = _weight(0.2, "discussions and conclusions")
    other_weight: float = _weight(0.05, "other sections")
    standalone: bool = setting(
        True, "decode", "Leaves out sentences that lean on their article, such as `We used this.`"
    )
    proportional: bool = setting(
        True, "decode", "Sub-topics get sentences by their size. Otherwise the best are grouped."
    )
    section_sentences: int = setting(
        6, "decode", "If `proportional`, a section's mean length.", ge=1, le=MAX_RETRIEVED
    )
    share: float = setting(0.2, "decode", "Of the sentences found, to keep.", gt=0, le=1)
    words: int | None = setting(
        None, "decode", "A length to come near, in place of `share`.", ge=1, le=MAX_WORDS
    )

    def weight_of(self, section: str) -> float:
        return getattr(self, f"{section.replace(' ', '_')}_weight") if self.location else 1.0

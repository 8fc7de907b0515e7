"""The survey writer as a summarizer: from an article's title, towards its own introduction."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from swarmsum.data.dataset import Dataset
from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.data.spec import Columns, DataSpec
from swarmsum.data.store import Split
from swarmsum.data.writers import write_records
from swarmsum.errors import UserError, unknown
from swarmsum.files import digest, made_once
from swarmsum.models.base import Settings, SettingsT, Setup, Summarizer, setting
from swarmsum.survey.articles.article import SECTIONS, unmarked
from swarmsum.survey.articles.paragraphs import PASSAGES
from swarmsum.survey.clustering.merging import wordnet
from swarmsum.survey.index import Index
from swarmsum.survey.indexing import open_index
from swarmsum.survey.ranking import RANKINGS
from swarmsum.survey.settings import MAX_RETRIEVED, MAX_WORDS, WritingSettings
from swarmsum.survey.writer import CLUSTERERS, Writer

_MOST_ARTICLES, _FEWEST_WORDS = 5000, 100
_SEARCHES_KEPT = 600
_USUAL_WORDS = 500


class IndexSettings(Settings):
    index: str = setting("aclsum", "decode", "The index to search. Default: the study's data.")


class SurveySettings(WritingSettings, IndexSettings):
    def check(self, profile: Profile) -> None:
        if self.merging in ("wordnet", "both"):
            wordnet()


class _FromIndex(Summarizer[SettingsT]):
    """It learns nothing. Of a reference it reads only the length, which it then matches."""

    baselines = ("top-hits",)

    @classmethod
    def dataset(cls, spec: DataSpec, sections: Sequence[str] = ()) -> Dataset:
        index, wanted = open_index(spec.path), spec.columns.summary
        if wanted and wanted not in PASSAGES:
            raise UserError(f"data.columns.summary: {unknown('section', wanted, PASSAGES)}")
        folder = made_once(
            "survey-targets",
            digest(index.fingerprint, wanted),
            lambda folder: _write_targets(index, wanted, folder / "articles.jsonl"),
        )
        own = {"path": str(folder / "articles.jsonl"), "columns": Columns(), "sections": []}
        dataset = Dataset(spec.model_copy(update=own))
        dataset.spec = spec  # Its messages name the index.
        return dataset

    @classmethod
    def defaults(cls, setup: Setup) -> dict[str, Any]:
        return {"index": setup.data}

    def fit(self, train: Split) -> None:
        pass

    def save(self, folder: Path) -> None:
        pass

    def load(self, folder: Path) -> None:
        pass


class SurveyModel(_FromIndex[SurveySettings]):
    settings_class = SurveySettings

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        weight = {"low": 0.01, "high": 1.0, "log": True, "when": {"location": True}}
        return {
            "retrieved": [100, 250, 500],
            "clusterer": list(CLUSTERERS),
            "merging": ["word2vec", "none"],
            "ranking": list(RANKINGS),
            "relevance": {"low": 0.0, "high": 1.0, "when": {"ranking": "mmr"}},
            "focus": {"low": 0.0, "high": 4.0, "when": {"ranking": "coverage"}},
            "proportional": [True, False],
            **{f"{section.replace(' ', '_')}_weight": weight for section in SECTIONS},
        }

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        writer, summaries = _writer(self.settings.index), []
        for example in examples:
            self.context.pulse()
            settings = self.settings.model_copy(
                update={"words": _length(example, self.settings.words)}
            )
            found, _, sections = writer.choose(example.source, settings, example.id)
            summaries.append("\n".join(found.texts[row] for s in sections for row in s.chosen))
        return summaries


class TopHits(_FromIndex[IndexSettings]):
    """The search's best sentences, as they come."""

    settings_class = IndexSettings

    @classmethod
    def default_space(cls, setup: Setup) -> dict[str, Any]:
        return {}

    def summarize(self, examples: Sequence[Example]) -> list[str]:
        index, summaries = _writer(self.settings.index).index, []
        for example in examples:
            left, taken = _length(example, None) or _USUAL_WORDS, list[str]()
            for hit in index.search(example.source, min(left // 5 + 1, MAX_RETRIEVED), example.id):
                words = len((text := unmarked(hit.sentence.text)).split())
                if taken and words > 2 * left:
                    break
                taken.append(text)
                left -= words
            summaries.append("\n".join(taken))
        return summaries


def _length(example: Example, otherwise: int | None) -> int | None:
    return min(len(example.references[0].split()), MAX_WORDS) if example.references else otherwise


def _writer(name: str) -> Writer:
    return _lasting_writer(name, open_index(name).fingerprint)


@lru_cache(maxsize=1)
def _lasting_writer(name: str, fingerprint: str) -> Writer:
    """A worker's trials share their searches and clusterings."""
    return Writer(open_index(name), _SEARCHES_KEPT)


def _write_targets(index: Index, wanted: str | None, path: Path) -> None:
    rows = []
    for article in index.articles(_MOST_ARTICLES):
        passages = (
            "\n".join(article.passages.get(name, []))
            for name in ([wanted] if wanted else PASSAGES[::-1])
        )
        text = next((each for each in passages if len(each.split()) >= _FEWEST_WORDS), None)
        if text and article.work.title:
            # With the fingerprint, a grown index is other data, though the articles be the same.
            row = {"id": article.id, "source": article.work.title, "summary": text}
            rows.append(row | {"corpus": index.fingerprint})
    if len(rows) < 3:
        raise UserError(
            f"{index.folder}: a study needs three articles with an introduction or related work"
        )
    write_records(path, rows)

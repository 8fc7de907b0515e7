"""Which of a row's columns are the source, the summary and the id."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from swarmsum.data.names import ABSTRACTS, IDS, SOURCES, SUMMARIES
from swarmsum.data.spec import DataSpec
from swarmsum.errors import UserError

_NORMAL_FORM = {"id", "source", "split"}
# Beside another summary, these are usually a paper's bibliography.
_DOUBTFUL = {"reference", "references", "ref"}


@dataclass(frozen=True)
class Roles:
    sections: dict[str, str]
    """Each section's column."""
    summary: str | None
    id: str | None
    split: str | None

    def columns(self) -> set[str | None]:
        return {*self.sections.values(), self.summary, self.id, self.split}


def find_roles(
    place: str, present: Sequence[str], spec: DataSpec, preferred: Sequence[Sequence[str]]
) -> Roles:
    """Unless the spec says, the source is the first of `preferred` that the data has all of."""
    named = {role: name.strip().lower() for role, name in spec.columns.model_dump().items() if name}
    for role, name in named.items():
        # A test file may come without summaries.
        if name not in present and role != "summary":
            raise UserError(f"{place}: no column {name!r}; {listing(present)}")
    names = spec.sections
    if not names and "source" not in named:
        fitting = (each for each in preferred if each and set(each) <= set(present))
        names = list(next(fitting, ()))
    for name in names:
        if name not in present and name != "source":
            raise UserError(f"{place}: no column {name!r}; {listing(present)}")

    free = [name for name in present if name not in named.values() and name not in names]
    sources, summaries, abstracts = ([n for n in free if n in kind] for kind in _KINDS)
    if "source" in named or ("source" in present and "source" in names):
        sources = [named.get("source", "source")]
    if "summary" in named:
        summaries = [named["summary"]]
    if set(present) >= _NORMAL_FORM and not named.keys() & {"source", "summary"}:
        sources, summaries, abstracts = ["source"], ["summary"], []
    if set(summaries) - _DOUBTFUL:
        summaries = [name for name in summaries if name not in _DOUBTFUL]

    needs_source = not names or "source" in names
    if not summaries and (sources or not needs_source):
        summaries = abstracts
    elif "source" not in named and [*sources, *summaries] != ["source", "summary"]:
        sources += abstracts
    if needs_source and len(sources) != 1:
        raise UserError(_unclear(place, "source", sources, present))
    if len(summaries) > 1:
        raise UserError(_unclear(place, "summary", summaries, present))
    if (not summaries and set(names) & SUMMARIES - _DOUBTFUL) or named.get("summary") in names:
        raise UserError(f"{place}: the summary is what is predicted, so it can't be a section")
    return Roles(
        sections={name: sources[0] if name == "source" else name for name in names or sources},
        summary=summaries[0] if summaries else None,
        id=named.get("id") or next((name for name in IDS if name in present), None),
        split=named.get("split") or ("split" if "split" in present else None),
    )


_KINDS = SOURCES, SUMMARIES, ABSTRACTS


def listing(present: Collection[str]) -> str:
    shown = ", ".join(f"{name!r:.40}" for name in list(present)[:30])
    return f"the columns are {shown or '(none)'}"


def _unclear(place: str, role: str, candidates: list[str], present: Sequence[str]) -> str:
    doubt = " or ".join(map(repr, candidates))
    problem = f"the {role} could be {doubt}" if candidates else f"which column is the {role}?"
    return (
        f"{place}: {problem} ({listing(present)}). Name it with --set data.columns.{role}=NAME, "
        f"or in the study file as data: {{path: ..., columns: {{{role}: NAME}}}}"
    )

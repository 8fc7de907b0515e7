"""A written survey, in the shape of its JSON."""

from typing import Any

from pydantic import BaseModel, Field

from swarmsum.survey.bibliography import Entry, Piece, names_text


class Sentence(BaseModel):
    text: str
    """With the survey's own citation numbers."""
    id: str
    """Of the article that it comes from, as is all up to `position`."""
    doi: str | None
    url: str | None
    title: str
    authors: list[str]
    year: str
    section: str
    paragraph: int
    position: int
    references: list[int]
    pieces: list[Piece] = Field(exclude=True)

    @property
    def source(self) -> str:
        who = " ".join(filter(None, [names_text(self.authors, 1), self.year]))
        place = f"{self.section.capitalize()}, paragraph {self.paragraph}"
        return ". ".join(part.rstrip(".") for part in [who, self.title or self.id, place] if part)


class Section(BaseModel):
    label: str
    count: int
    """The sub-topic's sentences, of which these were chosen."""
    sentences: list[Sentence]


class Survey(BaseModel):
    query: str
    retrieved: int
    usable: int
    """Those that the settings don't leave out."""
    sections: list[Section]
    references: list[Entry]
    clustering: dict[str, int | float | None]
    settings: dict[str, Any]

    @property
    def note(self) -> str:
        """What it is made of, or why it is empty."""
        if not self.retrieved:
            return "No citing sentence matches this query. Try fewer or other words."
        if not self.sections:
            return (
                f"Of the {self.retrieved} matching sentence(s), none can be understood outside "
                "its article. Turn off the setting standalone to see them."
            )
        sentences = [each for section in self.sections for each in section.sentences]
        return (
            f"{len(sentences)} of {self.retrieved} matching citing sentences, quoted from "
            f"{len({each.id for each in sentences})} article(s)."
        )

    @property
    def quality(self) -> str:
        bouldin, ratio = map(self.clustering.get, ("davies_bouldin", "separation_to_compactness"))
        if bouldin is None or ratio is None:
            return ""
        return (
            f"{self.clustering['clusters']} clusters, with a Davies-Bouldin index of {bouldin:.2f} "
            f"and a separation to compactness of {ratio:.2f}."
        )

"""The settings for what a model reads."""

from typing import Literal

from swarmsum.data.cleaning import Step
from swarmsum.data.entities import recognizer
from swarmsum.data.preparation import Preparation
from swarmsum.data.profile import Profile
from swarmsum.errors import UserError, unknown
from swarmsum.models.base import Settings, setting


class TextSettings(Settings):
    sections: list[str] = setting(
        [], "prepare", "The data's text columns to read, in order. Default: `data.sections`."
    )
    max_section_words: int | None = setting(None, "prepare", "Each section is cut to this.", ge=1)
    cleaning: list[Step] = setting([], "prepare", "Cleaning steps.")

    def preparation(self) -> Preparation:
        return Preparation(self.sections, self.max_section_words, sorted(self.cleaning))

    def check(self, profile: Profile) -> None:
        for name in self.sections:
            if name not in profile.text_columns:
                raise UserError(f"sections: {unknown('text column', name, profile.text_columns)}")


class EntitySettings(TextSettings):
    entities: Literal["none", "merge", "tag"] = setting(
        "none", "prepare", "Makes each named entity one token, or puts its type before it."
    )
    entity_model: str = setting("en_core_web_sm", "prepare", "A spaCy pipeline's name or folder.")

    def preparation(self) -> Preparation:
        model = "" if self.entities == "none" else self.entity_model
        steps = sorted(self.cleaning)
        return Preparation(self.sections, self.max_section_words, steps, self.entities, model)

    def check(self, profile: Profile) -> None:
        super().check(profile)
        if self.entities != "none":
            recognizer(self.entity_model)

"""The summarizers, their training and their decoding. These names are what a plug-in needs."""

from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.errors import UserError
from swarmsum.models.base import Context, Diverged, Settings, Setup, Summarizer, setting

__all__ = [
    "Context",
    "Diverged",
    "Example",
    "Profile",
    "Settings",
    "Setup",
    "Summarizer",
    "UserError",
    "setting",
]

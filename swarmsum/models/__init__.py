"""The summarizers, their training and their decoding. These names are what a plug-in needs."""

from swarmsum.data.example import Example
from swarmsum.data.profile import Profile
from swarmsum.models.base import Context, Settings, Summarizer, setting

__all__ = ["Context", "Example", "Profile", "Settings", "Summarizer", "setting"]

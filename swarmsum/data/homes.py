"""The public data sets: where each lives, and where a fetched copy lies."""

from dataclasses import dataclass
from pathlib import Path

from swarmsum.errors import UserError
from swarmsum.files import cache_folder


@dataclass(frozen=True)
class HubHome:
    repository: str
    folder: str
    credit: str


@dataclass(frozen=True)
class ArchiveHome:
    url: str
    folder: str
    """Within the archive's one top folder."""
    credit: str


_HIGHLIGHTS = (
    "https://github.com/tohidarehman/Highlights-Generation-ResearchPaper/archive/"
    "c268ab9a91dd7547b24e1ae4682577240b0f1ab8.zip"
)
HOMES: dict[str, HubHome | ArchiveHome] = {
    "cnn-dailymail": HubHome(
        "abisee/cnn_dailymail", "3.0.0", "Hermann et al. (2015) and See et al. (2017)"
    ),
    "cspubsum": ArchiveHome(
        _HIGHLIGHTS,
        "CSPubSum-Dataset(Abstract, Highlights)",
        "Collins et al. (2017) and Rehman et al. (2023), with all rights reserved",
    ),
    "mixsub": ArchiveHome(
        _HIGHLIGHTS,
        "MixSub-Dataset-(Abstract, Highlights)",
        "Rehman et al. (2023), with all rights reserved",
    ),
}


def folder_of(name: str) -> Path:
    return cache_folder("fetched") / name


def fetched(name: str) -> Path:
    if not folder_of(name).exists():
        raise UserError(
            f"{name} is not on this machine yet; run swarmsum data fetch {name}, or name your own "
            "copy with --set data.path=FOLDER"
        )
    return folder_of(name)

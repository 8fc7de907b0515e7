"""Downloading a public data set. It appears whole, or not at all."""

import os
import shutil
import sys
from pathlib import Path

import pooch
import requests

from swarmsum.data import homes
from swarmsum.data.layouts.archives import unpacked
from swarmsum.errors import UserError, unknown
from swarmsum.files import cache_folder, digest, made_once, remove

_RETRIES = 3
_SECONDS_OF_SILENCE = 60


def fetch(name: str) -> Path:
    """Returns the set's folder. Whole files of an interrupted fetch aren't downloaded again."""
    if name not in homes.HOMES:
        raise UserError(unknown("data set", name, homes.HOMES))
    home = homes.HOMES[name]

    def write(folder: Path) -> None:
        if isinstance(home, homes.HubHome):
            _from_hub(home, folder)
        else:
            _from_archive(home, folder)

    return made_once("fetched", name, write)


def _from_hub(home: homes.HubHome, folder: Path) -> None:
    from huggingface_hub import HfApi, hf_hub_url
    from huggingface_hub.hf_api import RepoFile

    hub, repository = HfApi(os.environ.get("HF_ENDPOINT"), token=False), home.repository
    try:
        entries = list(hub.list_repo_tree(repository, home.folder, repo_type="dataset"))
    except Exception as error:  # Its errors are those of whichever HTTP library it has.
        raise ConnectionError(
            f"can't list {repository} at {hub.endpoint}: {_first_line(error)}"
        ) from None
    downloads = {}
    for entry in entries:
        if isinstance(entry, RepoFile) and entry.path.endswith(".parquet"):
            url = hf_hub_url(repository, entry.path, repo_type="dataset", endpoint=hub.endpoint)
            downloads[Path(entry.path).name] = _download(
                url, entry.lfs.sha256 if entry.lfs else None
            )
    if not downloads:
        raise UserError(f"{repository} has no Parquet files in {home.folder} any more")
    for name, file in downloads.items():
        shutil.move(file, folder / name)


def _from_archive(home: homes.ArchiveHome, folder: Path) -> None:
    """GitHub gives no checksum for an archive. The commit fixes its content, and zip checks it."""
    archive = _download(home.url, None)
    try:
        inside = unpacked(archive)
    except UserError as error:
        remove(archive)
        raise ConnectionError(str(error).replace(str(archive), home.url)) from None
    found = [top / home.folder for top in inside.iterdir() if (top / home.folder).is_dir()]
    if not found:
        raise UserError(f"{home.url} has no folder {home.folder!r}")
    shutil.copytree(found[0], folder, dirs_exist_ok=True)


def _download(url: str, sha256: str | None) -> Path:
    name = digest(url) + Path(url).suffix
    files = pooch.create(
        cache_folder("downloads"),
        "",
        registry={name: sha256},
        urls={name: url},
        retry_if_failed=_RETRIES,
    )
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), timeout=_SECONDS_OF_SILENCE, chunk_size=2**16
    )
    try:
        return Path(files.fetch(name, downloader=downloader))
    except (requests.RequestException, ValueError) as error:
        raise ConnectionError(
            f"can't download {url} after {_RETRIES + 1} tries: {_first_line(error)}"
        ) from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]

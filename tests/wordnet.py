import shutil
from pathlib import Path

import pytest

DEBIAN_WORDNET = Path("/usr/share/wordnet")


@pytest.fixture(scope="session")
def wordnet(tmp_path_factory):
    """Debian's wordnet-base and wordnet-sense-index, if installed, or else NLTK's own download."""
    import nltk

    if DEBIAN_WORDNET.exists():
        folder = tmp_path_factory.mktemp("nltk_data")
        corpus = shutil.copytree(DEBIAN_WORDNET, folder / "corpora/wordnet")
        # NLTK wants this list of subject areas, which Debian leaves out and we never read.
        (corpus / "lexnames").write_text("".join(f"{n:02} area{n} 1\n" for n in range(45)))
        nltk.data.path.insert(0, str(folder))

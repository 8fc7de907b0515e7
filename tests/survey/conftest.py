import pytest

from swarmsum.survey.indexing import add
from tests.survey.jats import write_corpus


@pytest.fixture(scope="session")
def wheat(tmp_path_factory):
    """An index's folder."""
    folder = tmp_path_factory.mktemp("wheat")
    add([str(write_corpus(folder / "articles"))], folder / "index")
    return folder / "index"

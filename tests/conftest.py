import os
import signal

import optuna
import pytest
from hypothesis import settings

from tests.models.checkpoints import checkpoints  # noqa: F401
from tests.toy_data import write_papers
from tests.wordnet import wordnet  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
optuna.logging.set_verbosity(optuna.logging.WARNING)
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SWARMSUM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def papers(tmp_path_factory):
    """A folder of small splits. Tests that change data make their own."""
    return write_papers(tmp_path_factory.mktemp("papers"))

"""The command line, as a user's shell runs it."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def start(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "swarmsum", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
    )


def swarmsum(*arguments, text="", status=0, **options):
    """Returns standard output and standard error."""
    with start(*arguments, stdin=subprocess.PIPE, **options) as process:
        output, errors = process.communicate(text)
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return output, errors

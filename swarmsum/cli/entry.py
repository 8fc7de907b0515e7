"""Runs a command, and turns whatever ends it into a message and an exit status."""

import io
import logging
import os
import signal
import sys
import threading
import warnings
from typing import Any

from swarmsum.cli.app import app
from swarmsum.errors import UserError

_USERS_OWN = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)


class _Terminated(KeyboardInterrupt):
    """If a plain one passes through `exec`, as in an import, Python ends by SIGINT in any case."""


def _terminate(*details: object) -> None:
    raise _Terminated


def _retry_interruption(ignored: Any) -> None:
    """Python drops an exception that a signal raises within a finalizer, so it is sent again."""
    if isinstance(ignored.exc_value, KeyboardInterrupt):
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(ignored)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("swarmsum")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    warnings.showwarning = _show_warning
    signal.signal(signal.SIGTERM, _terminate)
    sys.unraisablehook = _retry_interruption
    try:
        app(prog_name="swarmsum")
    except UserError as error:
        _exit(str(error), 2)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _exit(f"{place}{error.strerror or error}", 2 if isinstance(error, _USERS_OWN) else 1)


def _show_warning(message: Any, *details: Any, **more: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _exit(message: str, status: int) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)

"""What can go wrong with a machine, and how much of it a run bears."""

import errno
import os

from pydantic import Field

from swarmsum.validation import Section

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)
# SQLite, NumPy and safetensors report a full disk only in words.
_FULL_DISK = ("database or disk is full", " requested and ", os.strerror(errno.ENOSPC))


class Faults(Section):
    attempts: int = Field(default=3, ge=1, le=1000)
    hang_minutes: float = Field(default=60.0, gt=0)
    checkpoint_minutes: float = Field(default=5.0, gt=0)


def disk_error(error: BaseException | None) -> int | None:
    """Its number, if the disk is behind this error. That says nothing of a trial's settings."""
    while error:
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            return error.errno
        if os.strerror(errno.EDQUOT) in str(error):
            return errno.EDQUOT
        if any(sign in str(error) for sign in _FULL_DISK):
            return errno.ENOSPC
        error = error.__cause__ or error.__context__
    return None

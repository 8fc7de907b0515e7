"""Gives a worker's freed memory back to the system between jobs."""

import ctypes
import gc
import platform

import psutil

# Collecting garbage takes longer than a quick trial, so slight growth is left alone.
_TOLERATED_BYTES = 2**26


class Heap:
    """glibc keeps what a job has freed, which would count in later jobs' memory and energy."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._settled = self._process.memory_info().rss

    def release(self) -> None:
        if self._process.memory_info().rss > self._settled + _TOLERATED_BYTES:
            gc.collect()
            if platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)
            self._settled = self._process.memory_info().rss

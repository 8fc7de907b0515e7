"""Working on a batch in parts, when all of it doesn't fit into memory."""

import gc
import math
import warnings
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from swarmsum.models.devices import is_out_of_memory

ResultT = TypeVar("ResultT")


class Portions:
    """Their size is halved whenever memory runs out, and stays so."""

    def __init__(self, size: int) -> None:
        self._size = size

    def split_for(self, work: Callable[[list[np.ndarray]], ResultT], rows: np.ndarray) -> ResultT:
        """`work` gets all the parts, and must start afresh each time that it is called."""
        while True:
            parts = np.array_split(rows, math.ceil(len(rows) / self._size))
            try:
                return work(parts)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or len(parts[0]) == 1:
                    raise
            # Only here has the traceback let go of the failed attempt's tensors.
            gc.collect()
            torch.cuda.empty_cache()
            self._size = math.ceil(len(parts[0]) / 2)
            warnings.warn(f"out of memory; taking {self._size} example(s) at a time", stacklevel=2)

    def each(self, work: Callable[[np.ndarray], list[ResultT]], rows: np.ndarray) -> list[ResultT]:
        """One result for each row, from work on one portion after another."""
        found: list[ResultT] = []
        while len(found) < len(rows):
            batch = rows[len(found) : len(found) + self._size]
            found += self.split_for(lambda parts: [e for p in parts for e in work(p)], batch)
        return found

"""A worker process: jobs arrive on standard input and results leave on standard output, as JSON."""

import contextlib
import errno
import json
import os
import queue
import sys
import threading
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import Any

from swarmsum.errors import UserError
from swarmsum.experiments.job import Job, execute
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.models.base import Diverged, Verdict

# These say nothing about a trial's settings, so they must not count against it.
_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


def main() -> None:
    # Whatever a model prints must not get among the messages.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()

    def judge(rung: int, scores: dict[str, float]) -> Verdict:
        print(json.dumps({"rung": rung, "scores": scores}), file=replies)
        return inbox.get()

    while True:
        order = inbox.get()
        if "import" in order:
            with contextlib.suppress(Exception):  # The driver meets the same error, and shows it.
                model_class(order["import"]).warm_up()
            continue
        job, machine, store = Job(**order["job"]), Machine(**order["machine"]), Path(order["store"])
        reply: dict[str, Any]
        try:
            reply = {"outcome": asdict(execute(job, machine, store, judge, cause_of=_cause))}
        except OSError as error:
            reply = {"fault": [error.errno, error.strerror, str(store)]}
        print(json.dumps(reply), file=replies)


def _listen(inbox: queue.SimpleQueue[Any]) -> None:
    try:
        for line in sys.stdin:
            inbox.put(json.loads(line))
    finally:
        os._exit(0)  # The pipe closes with the driver, however that ends.


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
        raise error
    cause = f"{type(error).__name__}: {error}"[:2000]
    if isinstance(error, UserError | Diverged):
        return cause
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{cause} ({Path(frame.filename).name}, line {frame.lineno})"


if __name__ == "__main__":
    main()

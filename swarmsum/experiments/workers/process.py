"""A worker's process, as its parent sees it."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Hashable, Mapping
from typing import Any

from swarmsum.experiments.workers.crew import Events

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class WorkerProcess:
    is_ready = True

    def __init__(
        self, events: Events, threads: int, variables: Mapping[str, str], place: Hashable = None
    ) -> None:
        self.place = place
        limits = dict.fromkeys(_THREAD_LIMITS, str(threads))
        search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        workers_end, self._lifeline = os.pipe()
        # Not multiprocessing, which would run the caller's script again. In a session of its
        # own, a worker doesn't see Ctrl-C, so an interrupted trial isn't taken for a failed one.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "swarmsum.experiments.workers.serving"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | limits | dict(variables) | {"PYTHONPATH": search_path},
            start_new_session=True,
            pass_fds=[workers_end],
        )
        self.pid = self._process.pid
        _kill_group_on_close(workers_end, self.pid)
        os.close(workers_end)
        threading.Thread(target=self._relay, args=(events,), daemon=True).start()

    def _relay(self, events: Events) -> None:
        assert self._process.stdout
        # Awaited apart from its output, which a process that it forked could hold open.
        threading.Thread(target=self._end_group, daemon=True).start()
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith("\n"):
                    events.put((self, json.loads(line)))
        events.put((self, {"exit": self._process.wait()}))

    def _end_group(self) -> None:
        self._process.wait()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def send(self, message: Any) -> None:
        # If the worker is dead, that arrives as an event.
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def end(self) -> None:
        self._process.kill()
        os.close(self._lifeline)
        # One that waits for a broken device can't die yet, and must not hold up the others.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(10)
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()


def _kill_group_on_close(pipe: int, group: int) -> None:
    """Has Linux kill the group when the pipe's other end closes, as it does when we end.

    That reaches a worker that is stopped or stuck in native code, and all that it has started.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)

"""A worker on a cluster's node, as the driver sees it. Its files travel with its messages."""

import logging
import os
import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayTaskError

from swarmsum.data.store import path_of
from swarmsum.experiments.study import PATH_SETTINGS
from swarmsum.experiments.watch import LAST_CHECKPOINT
from swarmsum.experiments.workers.crew import Events
from swarmsum.experiments.workers.shipping import Caller, copy, here, listing
from swarmsum.files import cache_folder, digest, file_digest, remove

log = logging.getLogger(__name__)

Locks = defaultdict[Hashable, threading.Lock]
"""By a copy's target, so that a node's workers don't each fetch the same data."""


class RemoteWorker:
    def __init__(self, host: Any, events: Events, locks: Locks) -> None:
        self.is_ready, self.place = False, ""
        self._host, self._events, self._locks = host, events, locks
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._guarded, args=(work,), daemon=True)
            for work in (self._deliver, self._collect)
        ]
        for thread in self._threads:
            thread.start()

    def send(self, message: Any) -> None:
        self._outbox.put(message)

    def end(self) -> None:
        ray.kill(self._host)
        self._outbox.put(None)
        for thread in self._threads:
            thread.join(5)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except OSError as error:
            cause: Any = error.cause if isinstance(error, RayTaskError) else error
            name = cause.filename and self._placed(cause.filename, cause is not error)
            details = [cause.errno, cause.strerror, name] if cause.errno else [str(cause)]
            self._events.put((self, {"fault": details}))
        except Exception as error:  # Ray has many ways to say that a node or an actor is gone.
            reason = str(error).strip().rpartition("\n")[2][:300] or type(error).__name__
            self._events.put((self, {"exit": f"was lost ({reason})"}))

    def _placed(self, name: Any, is_on_node: bool) -> str:
        return f"{name or 'its disk'} on node {self.place[:8]}" if is_on_node else str(name)

    def _there(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return ray.get(self._host.call.remote(function, *arguments))

    def _deliver(self) -> None:
        while (message := self._outbox.get()) is not None:
            message = self._moved(message) if isinstance(message, dict) else message
            ray.get(self._host.send.remote(message))

    def _collect(self) -> None:
        self.place, self._folder = ray.get(self._host.settle.remote())
        ours, theirs = version("swarmsum"), self._there(version, "swarmsum")
        if ours != theirs:
            raise OSError(f"a node has swarmsum {theirs}, and the driver {ours}; install the same")
        message: dict[str, Any] = {"ready": True}
        while "exit" not in message:
            self._events.put((self, message))
            message = ray.get(self._host.receive.remote())
            if "saved" in message:
                saved = self._folder / "checkpoints" / LAST_CHECKPOINT
                copy(self._there, saved, here, self._checkpoints / LAST_CHECKPOINT)
            elif name := message.get("outcome", {}).get("weights"):
                self._copy_once(
                    self._there, self._folder / "weights" / name, here, self._store / name
                )
            elif "fault" in message:
                message["fault"][2] = self._placed(message["fault"][2], is_on_node=True)
        self._events.put((self, message))

    def _moved(self, order: dict[str, Any]) -> dict[str, Any]:
        """Sends the files that a job needs, and returns its order with the node's paths."""
        job, folder = order["job"], self._folder
        self._store, self._checkpoints = Path(order["store"]), Path(order["checkpoints"])
        self._there(remove, folder)
        for fingerprint in {job["train"], job["scored"], job["watched"]} - {None}:
            self._send_data(path_of(fingerprint), self._there(path_of, fingerprint))
        needed = {self._checkpoints / LAST_CHECKPOINT: folder / "checkpoints" / LAST_CHECKPOINT}
        if job["may_reuse"]:
            needed[self._store / job["weights"]] = folder / "weights" / job["weights"]
        for source, target in needed.items():
            if source.exists():
                copy(here, source, self._there, target)
        settings = {
            name: self._sent(Path(value)) if name in PATH_SETTINGS and _is_file(value) else value
            for name, value in job["settings"].items()
        }
        places = {"store": str(folder / "weights"), "checkpoints": str(folder / "checkpoints")}
        return order | places | {"job": job | {"settings": settings}}

    def _sent(self, source: Path) -> str:
        """The node's copy of word vectors, or of a pretrained model's folder."""
        content = digest([(str(name), file_digest(source / name)) for name in listing(source)])
        target = self._there(cache_folder, "received") / content / source.name
        self._send_data(source, target)
        return str(target)

    def _send_data(self, source: Path, target: Path) -> None:
        if self._copy_once(here, source, self._there, target):
            megabytes = sum(listing(source).values()) / 1e6
            log.info(f"Sent {source.name} ({megabytes:.1f} MB) to node {self.place[:8]}")

    def _copy_once(self, sender: Caller, source: Path, receiver: Caller, target: Path) -> bool:
        with self._locks[None if receiver is here else self.place, target]:
            if is_missing := not receiver(os.path.exists, target):
                copy(sender, source, receiver, target)
        return is_missing


def _is_file(value: Any) -> bool:
    """Or a folder. A study's paths are absolute by now, and all else is a name on a hub."""
    return isinstance(value, str) and os.path.isabs(value) and os.path.exists(value)

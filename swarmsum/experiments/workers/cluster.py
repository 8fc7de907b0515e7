"""Workers on a Ray cluster that the user has started. Ray loads only once the address answers."""

import logging
import os
import signal
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from swarmsum.errors import UserError, require
from swarmsum.experiments.machine import Machine
from swarmsum.experiments.registry import model_class
from swarmsum.experiments.workers.crew import MAX_WORKERS, Crew, Placement, Worker
from swarmsum.experiments.workers.node import Host, probe
from swarmsum.models.devices import gpu_number

log = logging.getLogger(__name__)

_SECONDS_A_COUNT, _SECONDS_TO_ANSWER = 2, 10


class Cluster(Crew):
    def __init__(self, placement: Placement, threads: int | None) -> None:
        super().__init__()
        if gpu_number(placement.device) is not None:
            raise UserError(
                f"Ray chooses each trial's GPU; write --device cuda, not {placement.device}"
            )
        self._address, self._placement = _checked(placement.ray or ""), placement
        self.threads = threads or 1
        self._needs = {"CPU": float(placement.cpus_per_trial or self.threads), "GPU": 0.0}
        self._probed: dict[tuple[str, str], Machine] = {}
        self._descriptions: dict[Machine, dict[str, Any]] = {}
        self._locks: Any = defaultdict(threading.Lock)
        self._slots, self._counted = 1, -float(_SECONDS_A_COUNT)

    def __enter__(self) -> "Cluster":
        require("ray", "--ray", "ray")
        # Otherwise any call into Ray without a connection would start a cluster.
        os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        self._ray: Any = ray
        self._is_callers = ray.is_initialized()
        if not self._is_callers:
            on_termination = signal.getsignal(signal.SIGTERM)
            try:
                ray.init(self._address, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise UserError(f"--ray {self._address}: {error}") from None
            with suppress(ValueError):  # Outside the main thread, Ray hasn't replaced it either.
                signal.signal(signal.SIGTERM, on_termination)
        return self

    def __exit__(self, *error: object) -> None:
        if not self._is_callers:
            self._ray.shutdown()

    def machine(self, model: str, precision: str) -> Machine:
        if (model, precision) not in self._probed:
            device, has_gpus = (
                self._placement.wanted_device,
                any(n.get("GPU") for n in self._nodes()),
            )
            if device == "cuda" and not has_gpus:
                raise UserError("device cuda: the cluster has no GPU; use --device cpu")
            on_gpu = has_gpus and device != "cpu" and model_class(model).uses_device
            if on_gpu:
                self._needs["GPU"] = self._placement.gpus_per_trial or 1.0
            if not self._count_slots():
                needs = " and ".join(f"{count:g} {name}(s)" for name, count in self._needs.items())
                raise UserError(f"no node has the {needs} of one trial; lower --cpus-per-trial")
            machine, description = self._probe(model, "cuda" if on_gpu else "cpu", precision)
            self._probed[model, precision], self._descriptions[machine] = machine, description
        return self._probed[model, precision]

    def _probe(self, model: str, device: str, precision: str) -> tuple[Machine, dict[str, Any]]:
        """A node answers, since the driver's machine may be of another kind."""
        ray, errors = self._ray, self._ray.exceptions
        task = ray.remote(max_calls=1, **self._resources())(probe)
        answer = task.remote(model, device, self.threads, precision)
        if not ray.wait([answer], timeout=3 * _SECONDS_TO_ANSWER)[0]:
            log.info("Waiting for the cluster to have room for a trial")
        try:
            return ray.get(answer)
        except errors.RayError as error:
            cause = error.cause if isinstance(error, errors.RayTaskError) else error
            raise UserError(
                f"a node can't run {model}: {str(cause).strip().splitlines()[-1]}. Every node "
                "needs the driver's swarmsum, extras and plug-ins"
            ) from None

    def describe(self, machine: Machine) -> dict[str, Any]:
        return self._descriptions[machine] | {"nodes": len(self._nodes())}

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _SECONDS_A_COUNT:
            before, self._slots = self._slots, self._count_slots()
            self._counted = time.monotonic()
            if before and not self._slots:
                log.warning("No node is left that can run a trial; waiting for one to join")
        # A worker that can't be placed yet is what makes Ray's autoscaler add a node.
        return self._placement.workers or min(max(self._slots, 1), MAX_WORKERS)

    def hire(self, others: Collection[Worker]) -> Worker:
        from swarmsum.experiments.workers.remote import RemoteWorker

        # One call waits for the worker's next message, beside one each way for files.
        kind = self._ray.remote(max_concurrency=3, **self._resources())(Host)
        host = kind.remote(self.threads, bool(self._needs["GPU"]))
        return RemoteWorker(host, self.events, self._locks)

    def _resources(self) -> dict[str, float]:
        return {"num_cpus": self._needs["CPU"], "num_gpus": self._needs["GPU"]}

    def _nodes(self) -> list[dict[str, float]]:
        try:
            return [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        except self._ray.exceptions.RayError:
            raise ConnectionError(f"the Ray cluster at {self._address} is lost") from None

    def _count_slots(self) -> int:
        return sum(
            min(int(node.get(name, 0) / need + 1e-9) for name, need in self._needs.items() if need)
            for node in self._nodes()
        )


def _checked(address: str) -> str:
    """Given `local` or nothing, Ray would start a cluster. It waits minutes for a wrong address."""
    if address == "auto":
        return address
    try:
        parts = urlsplit(address if address.startswith("ray://") else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise UserError(f"--ray {address!r}: give a running cluster's HOST:PORT, or auto")
    require("ray", "--ray", "ray")
    try:
        socket.create_connection((host, port), _SECONDS_TO_ANSWER).close()
    except OSError as error:
        raise UserError(
            f"--ray {address}: nothing answers there ({error.strerror or error}); start the "
            "cluster first, with ray start --head"
        ) from None
    return address

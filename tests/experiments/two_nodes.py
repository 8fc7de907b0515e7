"""Runs a study on a two-node Ray cluster, and kills one node on the way. Only for tests/isolated.

The driver's files are in FOLDER/driver, which the nodes can't see. Each has a cache of its own.
"""

import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import psutil

from tests import command
from tests.waiting import wait_for

HEAD = "127.0.0.2:26379"
RAY = str(Path(sys.executable).with_name("ray"))


def start_node(folder, name, *options):
    hide = 'mount -t tmpfs hidden "$0" && exec "$@"'
    start = [RAY, "start", "--block", "--num-cpus=1", "--object-store-memory=200000000", *options]
    own = {"SWARMSUM_CACHE": str(folder / name), "PYTHONPATH": str(command.ROOT)}
    with (folder / f"{name}.log").open("w") as log:
        node = subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", hide, folder / "driver", *start],
            env=os.environ | own | {"PYTHONUNBUFFERED": "1"},
            cwd="/",
            stdout=log,
            stderr=log,
        )
    said = (folder / f"{name}.log").read_text
    wait_for(lambda: "Ray runtime started" in said() or node.poll() is not None)
    assert node.poll() is None, said()
    return node


def main(folder):
    assert os.environ.get("SWARMSUM_ISOLATED"), "start this through tests/isolated"
    os.environ["SWARMSUM_CACHE"] = str(folder / "driver/cache")
    os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    # The head then takes a silent node for dead after seconds.
    os.environ |= {"RAY_health_check_period_ms": "1000", "RAY_health_check_initial_delay_ms": "0"}
    head = ["--head", "--port=26379", "--include-dashboard=false", "--disable-usage-stats"]
    start_node(folder, "head", *head, "--node-ip-address=127.0.0.2")
    ports = [
        "--min-worker-port=30000",
        "--max-worker-port=30999",
        "--dashboard-agent-listen-port=0",
    ]
    second = start_node(
        folder, "second", f"--address={HEAD}", "--node-ip-address=127.0.0.3", *ports
    )

    def run(*arguments):
        return command.start("run", "study.yaml", "--ray", HEAD, *arguments, cwd=folder / "driver")

    said = {}
    for name, flags in {"gpu": ["--device", "cuda"], "cpus": ["--cpus-per-trial", 2]}.items():
        said[name] = run(*flags).communicate()[1]
    with run("--out", "run", "--json") as driver:
        # Its first checkpoint has reached the driver by the time that it begins another.
        wait_for(lambda: [*(folder / "second").glob("scratch/*/checkpoints/last")])
        wait_for(lambda: [*(folder / "second").glob("scratch/*/checkpoints/.partial*")])
        for process in [psutil.Process(second.pid), *psutil.Process(second.pid).children(True)]:
            if process.is_running():
                process.kill()
        said["result"], said["progress"] = driver.communicate()
    print(json.dumps(said))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

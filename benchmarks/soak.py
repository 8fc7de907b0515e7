"""Injects faults into real studies, run by the real command, and checks that nothing is lost.

    python -m benchmarks.soak --faults 200 --seed 0

It needs PostgreSQL's server, and moves itself into tests/isolated for a small disk of its own. The
seed fixes the faults and the pauses between them; where they strike depends on the machine's pace.
"""

import argparse
import contextlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

import swarmsum
from swarmsum.experiments.export import export
from swarmsum.experiments.folder import RunFolder
from swarmsum.experiments.status import status
from swarmsum.experiments.yaml_text import to_yaml
from tests import command
from tests.experiments.runs import essence
from tests.postgres import IN_A_URL, Postgres
from tests.waiting import wait_for

FAULTS = ["driver killed", "worker killed", "torn journal", "full disk", "database restart"]
FAULTS += ["SIGTERM", "worker killed"]
SMALL = {"embedding_size": 16, "epochs": 4, "max_source_tokens": 120, "beam_size": [1, 2]}
SPACES = {
    "selector": {},
    "pointer-generator": SMALL | {"hidden_size": [16, 24]},
    "transformer": SMALL | {"heads": 2, "feed_forward_size": 32},
}


# Most restarts are the selector's, which needn't import torch.
MODELS = ["pointer-generator", "selector", "selector", "transformer", *["selector"] * 4]


class Victim:
    """One study, whose command is started again whenever it ends without a winner."""

    def __init__(self, study: dict[str, Any], place: Path, disk: Path, server: Postgres) -> None:
        self.study, self.place, self.disk, self.server = study, place, disk, server
        self.folder, self.log = disk / place.name, place / "log"
        place.mkdir()
        (place / "study.yaml").write_text(to_yaml(study))
        self.finished: dict[int, Any] = {}
        self.start()

    def start(self) -> None:
        flags = ["--out", self.folder, "--workers", 2, "--storage", self.server.url]
        self.lines_at_start = self.log.read_text().count("\n[") if self.log.exists() else 0
        with self.log.open("a") as log:
            self.driver = command.start(
                "run", self.place / "study.yaml", *flags, stdout=log, stderr=log
            )

    def goes_on(self) -> bool:
        """Whether a driver runs. Checks the records if one has ended."""
        code = self.driver.poll()
        if code is not None:
            assert code in (0, 1, 2, 130, -signal.SIGKILL, -signal.SIGTERM), code
            last = self.log.read_text().splitlines()[-1:]
            expected = "No space left on device|the database .* is lost|can't open postgresql"
            assert code not in (1, 2) or re.search(expected, last[0]), last
            wait_for(lambda: not workers(), 10)
            self.check_records()
            if code:
                self.start()
        return code != 0

    def check_records(self) -> None:
        trials = status(self.folder)["trials"] if RunFolder(self.folder).started else []
        now = {t["number"]: t for t in trials if t["state"] not in ("RUNNING", "WAITING")}
        assert all(now.get(number) == trial for number, trial in self.finished.items())
        self.finished = now

    def await_moment(self, rng: random.Random) -> bool:
        """Mostly just after some progress, and sometimes in the start. False if the study ends."""
        pause, needs_progress = rng.uniform(0, 2), rng.random() < 0.7
        while self.goes_on():
            has_progress = self.log.read_text().count("\n[") > self.lines_at_start
            time.sleep(0.05)
            if workers() and (has_progress or not needs_progress):
                time.sleep(pause)
                if self.driver.poll() is None:
                    return True
        return False

    def strike(self, fault: str, rng: random.Random) -> bool:
        """Whether there was something to strike."""
        journal, share = self.folder / "journal.log", rng.random()
        if fault == "worker killed":
            with contextlib.suppress(psutil.NoSuchProcess, IndexError):
                (alive := workers())[int(share * len(alive))].kill()
                return True
            return False
        if fault == "database restart":
            self.server.crash()
            time.sleep(2 * share)
            self.server.start()
        elif fault == "full disk":
            with contextlib.suppress(OSError), (self.disk / "ballast").open("wb", 0) as ballast:
                while True:
                    ballast.write(bytes(2**20))
            # A worker frees room whenever it replaces a file, so the disk is kept full.
            while self.driver.poll() is None:
                with contextlib.suppress(OSError), (self.disk / "ballast").open("ab", 0) as ballast:
                    ballast.write(bytes(2**20))
                time.sleep(0.02)
            (self.disk / "ballast").unlink()
        elif fault == "torn journal" and not RunFolder(self.folder).started:
            return False
        else:
            self.driver.send_signal(signal.SIGTERM if fault == "SIGTERM" else signal.SIGKILL)
            self.driver.wait(60)
        if fault == "torn journal" and self.driver.returncode:
            line = journal.read_bytes().splitlines()[-1]
            with journal.open("ab") as file:
                file.write(line[: 1 + int(share * (len(line) - 1))])
            with contextlib.suppress(FileExistsError):
                journal.with_name("journal.log.lock").symlink_to(journal)
        return True

    def check_ending(self) -> None:
        said, budget = self.log.read_text(), self.study["budget"]["trials"]
        assert "Traceback" not in said and IN_A_URL not in said
        trials = status(self.folder)["trials"]
        assert [trial["number"] for trial in trials] == list(range(budget))
        assert {trial["state"] for trial in trials} <= {"COMPLETE", "PRUNED"}
        announced = re.findall(r"\] trial (\d+): (?:rouge-mean ([\d.]+))?", said)
        assert set(Counter(number for number, _ in announced).values()) == {1}
        assert all(f"{trials[int(n)]['value']:.2f}" == value for n, value in announced if value)
        shared = self.server.trials(RunFolder(self.folder).record()["name"])
        assert [(t.state.name, t.params) for t in shared] == [
            (t["state"], t["params"]) for t in trials
        ]
        export(self.folder, self.place / "model")
        sample = json.loads((self.folder / "result.json").read_bytes())["samples"][0]
        assert swarmsum.load(self.place / "model").summarize([sample["source"]])[0]
        if self.study["repeatable"]:
            swarmsum.run(self.study | {"faults": {}}, self.place / "undisturbed")
            assert essence(self.folder) == essence(self.place / "undisturbed")


def workers() -> list[psutil.Process]:
    """In this namespace, all are the soak's own."""
    processes = psutil.process_iter(["cmdline"])
    return [
        p for p in processes if "swarmsum.experiments.workers.serving" in (p.info["cmdline"] or ())
    ]


def studies(models: list[str], trials: int) -> Iterator[dict[str, Any]]:
    for seed in range(10**6):
        model = models[seed % len(models)]
        yield {
            "data": {"path": "aclsum", "sections": ["abstract"]},
            "model": model,
            "optimizer": ["pso", "whale", "ant-colony", "tpe"][seed % 4],
            "seed": seed,
            "space": SPACES[model],
            "budget": {"trials": trials},
            "threads": 1,
            "repeatable": 0 if seed % 2 else 3,
            "faults": {"attempts": 100, "checkpoint_minutes": 0.005},
        }


def soak(options: argparse.Namespace, root: Path, disk: Path, server: Postgres) -> None:
    rng, struck, trials = random.Random(options.seed), Counter[str](), 0
    due = [FAULTS[index % len(FAULTS)] for index in range(options.faults)]
    rng.shuffle(due)
    for number, study in enumerate(studies(options.models, options.trials), 1):
        os.environ["SWARMSUM_CACHE"] = str(disk / f"cache-{number}")
        victim = Victim(study, root / f"study-{number}", disk, server)
        try:
            while due and victim.await_moment(rng):
                if victim.strike(due[-1], rng):
                    struck[due.pop()] += 1
            wait_for(lambda victim=victim: not victim.goes_on(), 900)
            victim.check_ending()
        except BaseException:
            print(victim.log.read_text()[-6000:], file=sys.stderr)
            raise
        trials += study["budget"]["trials"]
        twin = ", and equals an undisturbed run" * bool(study["repeatable"])
        print(f"{study['model']} is whole{twin}; {len(due)} faults to go", flush=True)
        if not due:
            break
    print(f"{struck.total()} faults in {number} studies of {trials} trials: {dict(struck)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=30, help="in each study")
    parser.add_argument("--models", nargs="+", choices=SPACES, default=MODELS)
    options = parser.parse_args()
    if not os.environ.get("SWARMSUM_ISOLATED"):
        again = [sys.executable, "-m", "benchmarks.soak", *sys.argv[1:]]
        os.execv(command.ROOT / "tests/isolated", ["isolated", *again])
    # The isolation's home is in memory, and ends with it.
    root = Path(tempfile.mkdtemp(dir=Path.home()))
    (root / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "disk", root / "disk"], check=True)
    with Postgres(root) as server:
        soak(options, root, root / "disk", server)


if __name__ == "__main__":
    main()

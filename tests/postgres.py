"""A real PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil

from tests.waiting import wait_for

PASSWORD = "s3cr@t/word"
IN_A_URL = "s3cr%40t%2Fword"
# The server refuses to run as root, so root poses as nobody, in a namespace.
_UNPRIVILEGED = ["unshare", "--map-user=65534", "--map-group=65534"] * (os.geteuid() == 0)


def _program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debians[-1] if debians else shutil.which(name)
    assert found, "these tests need a PostgreSQL server: install Debian's postgresql"
    return str(found)


class Postgres:
    def __init__(self, folder):
        self._data, self._process = folder / "postgres", None
        (folder / "password").write_text(PASSWORD)
        options = ["--username=team", f"--pwfile={folder / 'password'}", "--auth=scram-sha-256"]
        command = [*_UNPRIVILEGED, _program("initdb"), "--no-sync", *options, self._data]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://team:{IN_A_URL}@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()

    def start(self):
        place = ["-D", self._data, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command = [*_UNPRIVILEGED, _program("postgres"), *place]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        probe = [
            _program("pg_isready"),
            "-q",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-U",
            "team",
        ]
        wait_for(lambda: subprocess.run(probe).returncode == 0)

    def crash(self):
        """Without a shutdown, so that the next start must recover."""
        if self._process.poll() is None:
            children = psutil.Process(self._process.pid).children()
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
            psutil.wait_procs(children, 10)

    def trials(self, name):
        import optuna

        storage = optuna.storages.RDBStorage(self.url.replace("://", "+psycopg://"))
        try:
            return storage.get_all_trials(storage.get_study_id_from_name(name))
        finally:
            storage.engine.dispose()

"""A PostgreSQL server of the tests' own, on loopback, in a temporary folder."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

USER, PASSWORD = "analyst", "s3cr@t/pw"


def programs():
    """The folder of the server's programs, or None. Debian keeps them off the PATH."""
    found = shutil.which("pg_ctl") or max(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"), default="")
    return Path(found).resolve().parent if found else None


@contextmanager
def running():
    """Yields the port. The server refuses to run as root, which therefore lends it an account."""
    account = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def run(program, *arguments):
            command = [programs() / program, "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=folder, user=account, check=True, stdout=subprocess.DEVNULL)

        if account:
            shutil.chown(folder, account)
        Path(folder, "password").write_text(PASSWORD)
        login = ["--username", USER, "--pwfile", "password", "--auth", "scram-sha-256"]
        run("initdb", *login, "--no-sync", "--no-locale", "--encoding", "UTF8")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "--log", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "--mode", "immediate")

"""The programs that tests run. One that is not on PATH is installed from conda-forge, beside the Python packages."""

import contextlib
import fcntl
import itertools
import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(sys.prefix) / "programs"
_FIRST_PORT = 12_000 + 2000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw9")[2:]) % 10)
# From anywhere in the range, so that two runs on one machine rarely meet.
_ports = itertools.islice(itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + 2000)), secrets.randbelow(2000), None)


def program(name, package=None):
    """The path of a program. `package` is its conda-forge package, where that has another name."""
    prefix = FOLDER / (package or name)
    if found := shutil.which(name):
        return found
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin" / name).exists():
            if not shutil.which("micromamba"):
                missing(f"needs {name} on PATH, or micromamba to install it")
            command = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels"]
            subprocess.run([*command, "--channel", "conda-forge", package or name], check=True)
    return str(prefix / "bin" / name)


def missing(reason):
    """Skips the test on a developer's machine, and fails it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    """Never the same twice, and below those that the system hands out: it stays free until it is used, and between
    the lives of a server. Each of pytest's workers has a range of its own."""
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port := next(_ports))):
            return port

"""The programs that tests run. One that is not on PATH is installed from conda-forge, beside the Python packages."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(sys.prefix) / "programs"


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
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]

"""A real server for the benchmarks that go through one."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OUTCROP = [sys.executable, "-m", "outcrop"]


@dataclass(frozen=True)
class Served:
    address: str
    pid: int
    start_seconds: float

    def run(self, *arguments: object) -> float:
        """Runs a command against the server, and returns the seconds that it took."""
        started, variables = time.perf_counter(), os.environ | {"OUTCROP_SERVER": self.address}
        subprocess.run([*OUTCROP, *map(str, arguments)], env=variables, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


@contextlib.contextmanager
def served(home: Path, **given: str) -> Iterator[Served]:
    started, variables = time.perf_counter(), os.environ | {"OUTCROP_HOME": str(home), "OUTCROP_LOG": "warning"} | given
    command = [*OUTCROP, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Served(process.stdout.readline().split()[-1], process.pid, time.perf_counter() - started)
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()

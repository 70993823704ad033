"""Helpers that many tests share."""

import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
OUTCROP = [sys.executable, "-m", "outcrop"]


def outcrop(*arguments, status=0, cwd=None, **variables):
    """Runs the command, and checks its exit status. The result's `lines` are its JSON lines."""
    command = [*OUTCROP, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode in np.atleast_1d(status), done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    done.lines = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in command else None
    return done


class Server:
    """`outcrop serve` as a process, on a free port."""

    def __init__(self, home, *arguments, listen="127.0.0.1:0", **variables):
        self.home = home
        environment = os.environ | {"OUTCROP_HOME": str(home)} | {name: str(v) for name, v in variables.items()}
        command = [*OUTCROP, "serve", "--listen", listen, *map(str, arguments)]
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        line = self.process.stdout.readline()
        assert line.startswith("Outcrop serves"), f"the server did not start: {line!r}"
        self.address = line.split()[-1]

    def cli(self, *arguments, **options):
        return outcrop(*arguments, OUTCROP_SERVER=self.address, **options)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()


def eventually(condition, seconds=120):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def picture(seed, width=224, height=224):
    """Coloured blotches, different for each seed. A square costs the default space only five windows."""
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), dtype=np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def as_file(pixels, format="PNG", **options):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def cosine(a, b):
    a, b = np.ravel(a), np.ravel(b)
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))

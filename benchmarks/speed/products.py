"""Starts the peer products. fastembed and infinity-emb need other libraries, and get an environment of their own."""

import contextlib
import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed import stock
from outcrop import settings

PEERS = Path(__file__).with_name("peers")
SILENT = dict.fromkeys(("DO_NOT_TRACK", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE", "ORT_DISABLE_TELEMETRY"), "1") | {
    "INFINITY_ANONYMOUS_USAGE_STATS": "0",
    "INFINITY_LOG_LEVEL": "error",
}


def own_python() -> Path:
    """It borrows this environment's PyTorch."""
    environment, wanted = stock.folder() / "peers", (PEERS / "requirements.txt").read_text()
    python, done = environment / "bin/python", environment / "installed.txt"
    if not done.is_file() or done.read_text() != wanted:
        import torch

        print("Installing the peers. This happens once.", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
        (packages / "borrowed.pth").write_text(str(Path(torch.__file__).parent.parent))
        install = [python, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "--disable-pip-version-check"]
        subprocess.run([*install, "-r", PEERS / "requirements.txt"], check=True)
        stock.open_clip_model()  # downloads the weights
        subprocess.run([python, "-P", PEERS / "weights.py", stock.export().parent], env=os.environ | SILENT, check=True)
        done.write_text(wanted)
    return python


@contextlib.contextmanager
def product(name: str, device: str = "cpu") -> Iterator[Callable[[list[Path]], np.ndarray]]:
    python = sys.executable if name.startswith("open_clip") else own_python()
    command = [python, "-P", PEERS / "serve.py", name, stock.folder(), str(settings.threads()), device]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | SILENT, cwd=stock.folder(), **pipes) as process:

        def embed(files: list[Path]) -> np.ndarray:
            print(json.dumps([str(file.absolute()) for file in files]), file=process.stdin, flush=True)
            return np.array(json.loads(process.stdout.readline()))

        yield embed

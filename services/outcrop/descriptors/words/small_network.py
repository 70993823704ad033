"""The paper's own network: 198 x 198 pixels, then maps of 94 x 94 x 20, 22 x 22 x 20 and 9 x 9 x 50.

It runs in NumPy. Training takes PyTorch, in a process of its own.
"""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.version import Arrays, Training, pack, unpack
from outcrop.errors import FailedPrecondition
from outcrop.images.resize import Pixels
from outcrop.vectors import Floats

SIDE = 198
LAYERS = ((20, 11, 2), (20, 4, 1), (50, 5, 1))
"""Channels, kernel and stride of each convolution. ReLU and 2 x 2 max pooling follow each."""


def last_map(pixels: Pixels, arrays: Arrays) -> Floats:
    x = pixels.astype(np.float32) / 127.5 - 1
    for number, (channels, kernel, stride) in enumerate(LAYERS):
        patches = np.lib.stride_tricks.sliding_window_view(x, (kernel, kernel, x.shape[2]))[::stride, ::stride, 0]
        x = np.tensordot(patches, arrays[f"weight{number}"], 3) + arrays[f"bias{number}"]
        x = np.maximum(x.reshape(len(x) // 2, 2, -1, 2, channels).max(axis=(1, 3)), 0)
    return x


def train(images: Pixels, classes: NDArray, epochs: int, training: Training) -> Arrays:
    """The convolutions' weights (kernel x kernel x inputs x outputs) and biases."""
    if importlib.util.find_spec("torch") is None:
        raise FailedPrecondition("Training a network from scratch takes PyTorch. Install Outcrop's `export` extra.")
    with tempfile.TemporaryDirectory(prefix="outcrop-") as folder:
        file = Path(folder, "arrays.npz")
        file.write_bytes(pack({"images": images, "classes": classes}))
        command = [sys.executable, "-P", "-m", f"{__name__}_training", str(file), str(epochs), str(training.seed)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                for line in process.stdout or ():
                    training.progress("training the network", float(line))
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            raise FailedPrecondition(f"Training the network ended with status {process.returncode}; see the log.")
        return unpack(file.read_bytes())

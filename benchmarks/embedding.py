"""CLIP ViT-B/32 on the CPU: windows a second beside the stock fp32 export, and fidelity to open_clip, in one run.

python benchmarks/embedding.py FOLDER... [--windows 192]
"""

import argparse
import random
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import open_clip
import torch

from outcrop import settings
from outcrop.extraction.batcher import Batcher
from outcrop.extraction.engine import Engine
from outcrop.extraction.windows import tile
from outcrop.images.decode import decode
from outcrop.images.resize import resize
from outcrop.spaces import parse_space
from outcrop.vectors import unit

ROUNDS, TIMED_WINDOWS = 5, 48


def sample_windows(folders: list[Path], count: int) -> np.ndarray:
    """One window of the default plan from each of `count` images, taken from the folders in turn."""
    chance, space, windows = random.Random(1), parse_space("clip"), []
    files = [sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png")) for folder in folders]
    for number in range(count):
        pixels = decode(chance.choice(files[number % len(files)])).pixels
        tiling = tile(pixels.shape[1], pixels.shape[0], space, chance.choice(space.scales), 224)
        x0, y0, x1, y1 = chance.choice(tiling.windows.tolist())
        windows.append(resize(pixels, tiling.width, tiling.height)[y0:y1, x0:x1])
    return np.stack(windows)


def stock_session(visual: torch.nn.Module, example: torch.Tensor, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = f"{folder}/stock.onnx"
        torch.onnx.export(visual, (example,), path, dynamo=False, input_names=["x"], dynamic_axes={"x": {0: "batch"}})
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--windows", type=int, default=192)
    options = parser.parse_args()
    windows, threads = sample_windows(options.folders, options.windows), settings.threads()

    visual = open_clip.create_model("ViT-B-32-quickgelu", "openai").visual.eval().requires_grad_(False)
    mean, std = torch.tensor(visual.image_mean), torch.tensor(visual.image_std)
    inputs = ((torch.from_numpy(windows) / 255 - mean) / std).permute(0, 3, 1, 2).contiguous()
    reference = unit(torch.cat([visual(batch) for batch in inputs.split(16)]).numpy())
    stock = stock_session(visual, inputs[:2], threads)
    network, batcher = Engine(threads, "cpu").network("clip"), Batcher(threads, 4)

    def ours(count: int) -> np.ndarray:
        return batcher.submit(network, list(windows[:count]), bulk=True, wanted=lambda: True).result()

    cosines = (unit(ours(len(windows))) * reference).sum(axis=1)
    print(f"{network.precision}, {len(windows)} windows: cosine {cosines.mean():.4f} mean, {cosines.min():.4f} least")
    paths: dict[str, Callable] = {
        "stock": lambda: [stock.run(None, {"x": batch.numpy()}) for batch in inputs[:TIMED_WINDOWS].split(8)],
        "Outcrop": lambda: ours(TIMED_WINDOWS),
    }
    rates: dict[str, list[float]] = {name: [] for name in paths}
    for _ in range(ROUNDS):
        for name, run in paths.items():
            time.sleep(0.5)  # lets the other's threads stop spinning
            started = time.perf_counter()
            run()
            rates[name].append(min(TIMED_WINDOWS, len(windows)) / (time.perf_counter() - started))
    for name, values in rates.items():
        rate = statistics.median(values)
        print(f"{name:8}{rate:6.1f} windows/s on {threads} threads, {rate / statistics.median(rates['stock']):.2f}x")


if __name__ == "__main__":
    main()

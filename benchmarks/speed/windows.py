"""The model alone: windows a second, and fidelity."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.speed import stock
from benchmarks.speed.ceiling import WINDOW_PRODUCTS, int8_products
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import interleaved, table
from outcrop import settings
from outcrop.extraction.batcher import Batcher
from outcrop.extraction.models import ensure_model
from outcrop.extraction.network import Network, Windows
from outcrop.extraction.onnx_runtime import OnnxNetwork
from outcrop.extraction.runtime import load_network
from outcrop.vectors import unit

COMPARED, ROUNDS = 192, 7


def batched(network: Network) -> Callable[[np.ndarray], np.ndarray]:
    """The network as the server runs it."""
    batcher = Batcher(settings.threads())

    def run(windows: np.ndarray) -> np.ndarray:
        size = windows.shape[1]
        edges = np.array([(0, top, size, top + size) for top in range(0, len(windows) * size, size)])
        stacked = Windows(windows.reshape(-1, size, 3), edges)
        return batcher.submit(network.of_windows, network.batch, stacked, bulk=True, wanted=lambda: True).result()

    return run


def fidelity(vectors: np.ndarray, reference: np.ndarray) -> str:
    cosines = (unit(vectors) * unit(reference)).sum(axis=1)
    return f"{cosines.mean():.4f} / {cosines.min():.3f}"


def measure(inputs: Inputs) -> str:
    timed = 24 * settings.threads()
    windows, folder = inputs.windows(max(COMPARED, timed)), ensure_model("clip")
    floats, ours = stock.normalised(windows), load_network(folder, "image", "cpu", "auto", settings.threads())
    paths = {"The stock fp32 export on ONNX Runtime": (stock.on_onnx_runtime(), floats)}
    if openvino := stock.on_openvino():
        paths["The same on OpenVINO, in bf16"] = openvino, floats
    if ours.runtime == "OpenVINO":
        paths["Outcrop without OpenVINO"] = batched(OnnxNetwork(folder / "image-int8.onnx", "int8")), windows
    paths[f"**Outcrop**: {ours.precision} on {ours.runtime}"] = batched(ours), windows

    vectors = [model(given) for model, given in paths.values()]
    products, count = int8_products(inputs.scratch, ours.runtime)
    runs = {name: partial(model, given[:timed]) for name, (model, given) in paths.items()}
    *seconds, product_seconds = interleaved(runs | {"products": products}, ROUNDS).values()
    rows = [
        (name, f"{timed / own:.0f}", f"{own / seconds[-1]:.2f}x", fidelity(found, vectors[0]))
        for name, own, found in zip(paths, seconds, vectors, strict=True)
    ]
    ceiling = count / product_seconds
    return (
        table(("CLIP ViT-B/32", "Windows a second", "Outcrop is", "Cosine to fp32, mean / least"), rows)
        + f"\n\nDoing nothing but large int8 matrix products, the machine makes {ceiling / 1e9:.0f} billion "
        f"multiplications a second.\nA window needs {WINDOW_PRODUCTS / 1e9:.2f} billion, so the ceiling is "
        f"{ceiling / WINDOW_PRODUCTS:.0f} windows a second, and Outcrop reaches "
        f"{timed / seconds[-1] * WINDOW_PRODUCTS / ceiling:.0%} of it."
    )

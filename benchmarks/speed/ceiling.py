"""How fast this machine multiplies int8 matrices, when it does nothing else."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from onnx import TensorProto

from outcrop import settings
from outcrop.extraction.export.graph import Graph
from outcrop.extraction.export.transformer import Linear
from outcrop.extraction.onnx_runtime import OnnxNetwork

_ROWS, _WIDTH, _LAYERS, _RUNS = 400, 1536, 16, 6
_TOKEN = 12 * 768 * 768
WINDOW_PRODUCTS = 49 * 3072 * 768 + 11 * 50 * _TOKEN + 50 * 2 * 768 * 768 + 10 * 768 * 768
"""The int8 multiplications in one window of Outcrop's CLIP: its patches, 11 blocks, and what it needs of the last."""


def int8_products(scratch: Path, runtime: str) -> tuple[Callable[[], object], int]:
    """A run of nothing but large int8 products on every core, and how many multiplications that is."""
    graph, x, chance = Graph("int8"), "x", np.random.default_rng(0)
    for _ in range(_LAYERS):
        weight = chance.standard_normal((_WIDTH, _WIDTH), np.float32) / _WIDTH**0.5
        x = graph.from_norm(x)(Linear(weight, weight[0]))
    model = graph.model(graph.tokens(x, 0, 1), "x", TensorProto.FLOAT, [1, _ROWS, _WIDTH])
    (path := scratch / "products.onnx").write_bytes(model.SerializeToString())
    threads, inputs = settings.threads(), chance.standard_normal((1, _ROWS, _WIDTH), np.float32)
    run: Callable
    if runtime == "OpenVINO":
        from outcrop.extraction.openvino_runtime import Compiled

        run = Compiled(path, inputs.shape, threads)
    else:
        run = OnnxNetwork(path, "int8")
    pool, runs = ThreadPoolExecutor(threads), _RUNS * threads
    return lambda: list(pool.map(run, [inputs] * runs)), runs * _LAYERS * _ROWS * _WIDTH**2

"""Graphs on ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from numpy.typing import NDArray

from outcrop.extraction.network import Network
from outcrop.vectors import Floats

Provider = tuple[str, dict[str, Any]]
CPU: Provider = ("CPUExecutionProvider", {})
_BATCH = 4  # the rate is flat from here, and a small batch frees its thread sooner


class OnnxNetwork(Network):
    def __init__(self, graph: Path, precision: str, providers: Sequence[Provider] = (CPU,)) -> None:
        self._session = open_session(graph, providers)
        self._input = self._session.get_inputs()[0].name
        outputs = [output.name for output in self._session.get_outputs()]
        super().__init__("ONNX Runtime", "cpu" if providers[0] == CPU else "cuda", precision, outputs, _BATCH)

    def __call__(self, inputs: NDArray, output: str = "vectors") -> Floats:
        return self._session.run([output], {self._input: inputs})[0]


def open_session(graph: Path, providers: Sequence[Provider]) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Batches run side by side, a thread each: that scales better than many threads on one batch.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    if providers[0][0] not in session.get_providers():
        raise RuntimeError(f"{providers[0][0]} did not start: its device, its driver or a library is missing.")
    return session


def available_providers() -> list[str]:
    return onnxruntime.get_available_providers()

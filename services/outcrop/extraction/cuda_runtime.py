"""Image encoders on a GPU. Scaled images cross once, as bytes; their windows are cut and stay on the device."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop import settings
from outcrop.extraction.network import Windows
from outcrop.extraction.onnx_runtime import OnnxNetwork, Provider, open_session
from outcrop.vectors import Floats

CUDA: Provider = ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"})
BATCH_SIZES = (8, 32, 128)
"""A batch is padded to one of these, so that memory and kernels are planned three times and no more."""


def tensorrt(graph: Path, window: int) -> Provider:
    """For windows of one size. Building an engine takes minutes, so it is kept, apart for each exported file."""
    export = hashlib.sha256(f"{graph}{graph.stat().st_mtime_ns}".encode()).hexdigest()[:16]
    (folder := settings.cache() / "tensorrt" / export).mkdir(parents=True, exist_ok=True)
    shape = f"pixels:{{}}x{window}x{window}x3"
    return "TensorrtExecutionProvider", {
        "trt_fp16_enable": True,
        "trt_layer_norm_fp32_fallback": True,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(folder),
        "trt_profile_min_shapes": shape.format(BATCH_SIZES[0]),
        "trt_profile_opt_shapes": shape.format(BATCH_SIZES[-1]),
        "trt_profile_max_shapes": shape.format(BATCH_SIZES[-1]),
    }


class DeviceNetwork(OnnxNetwork):
    """Given the CPU's provider it does the same there, which is how it is tested without a GPU."""

    def __init__(self, graph: Path, precision: str, providers: Sequence[Provider], window: int) -> None:
        super().__init__(graph, precision, providers)
        self._cutter = open_session(graph.with_name("cut.onnx"), providers[-1:])
        self._window, self.batch = window, BATCH_SIZES[-1]
        if len(providers) > 1:
            self.runtime = "TensorRT"

    def __call__(self, inputs: NDArray, output: str = "vectors") -> Floats:
        if inputs.shape[1:3] != (self._window, self._window):
            return super().__call__(inputs, output)
        batches = (inputs[start : start + self.batch] for start in range(0, len(inputs), self.batch))
        return np.concatenate([self.of_windows(list(map(Windows.whole, batch)), output) for batch in batches])

    def of_windows(self, parts: Sequence[Windows], output: str = "vectors") -> Floats:
        """Of at most `batch` windows."""
        if parts[0].size != (self._window, self._window):
            return super().of_windows(parts, output)
        cutting = self._cutter.io_binding()
        inputs = _laid_out(parts)  # they must outlive the run
        for name, values in inputs.items():
            cutting.bind_cpu_input(name, values)
        cutting.bind_output("windows", self.device)
        self._cutter.run_with_iobinding(cutting)
        cutting.synchronize_outputs()

        binding = self._session.io_binding()
        binding.bind_ortvalue_input("pixels", cutting.get_outputs()[0])
        binding.bind_output(output, "cpu")
        self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()[0][: sum(map(len, parts))]


def _laid_out(parts: Sequence[Windows]) -> dict[str, NDArray]:
    """The cutting graph's inputs: the images' pixels end to end, and each window's first pixel and row length."""
    images, starts, widths, offset = [], [], [], 0
    for part in parts:
        (left, top), (right, bottom) = part.edges[:, :2].min(axis=0), part.edges[:, 2:].max(axis=0)
        images.append(part.image[top:bottom, left:right].reshape(-1, 3))  # of a long strip, only this batch's stretch
        starts.append(offset + (part.edges[:, 1] - top) * (right - left) + part.edges[:, 0] - left)
        widths.append(np.full(len(part), right - left))
        offset += len(images[-1])
    size = next(size for size in BATCH_SIZES if size >= sum(map(len, parts)))
    first, width = (np.resize(np.concatenate(values), (size, 1, 1)).astype(np.int32) for values in (starts, widths))
    return {"images": np.concatenate(images), "starts": first, "widths": width}

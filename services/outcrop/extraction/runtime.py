"""Chooses a runtime, a device and a precision: the fastest that is proved on this machine against PyTorch's vectors."""

import importlib.util
import logging
import platform
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from outcrop.errors import FailedPrecondition
from outcrop.extraction.cuda_runtime import CUDA, DeviceNetwork, tensorrt
from outcrop.extraction.models import Manifest
from outcrop.extraction.network import Network
from outcrop.extraction.onnx_runtime import OnnxNetwork, available_providers
from outcrop.extraction.probing import Probes

log = logging.getLogger(__name__)

Choice = tuple[str, str, Callable[[], Network]]
"""A precision, what runs it, and how it is opened."""


def load_network(folder: Path, tower: str, device: str, precision: str, threads: int = 1) -> Network:
    """Opens the `image`, `text` or `multilingual` tower.

    `device` and `precision` may be `auto`: then the fastest that passes the check is taken. One that is asked for
    by name and does not work is an error.
    """
    probes, has_cuda = Probes(folder, tower), CUDA[0] in available_providers()
    if device == "cuda" and not has_cuda:
        raise FailedPrecondition(
            "CUDA was asked for, but this ONNX Runtime has no CUDA support. Install Outcrop with its `gpu` extra "
            "instead of `cpu`, or set OUTCROP_DEVICE=cpu."
        )
    choices = list(_on_gpu(folder, tower, precision)) if has_cuda and device != "cpu" else []
    if device != "cuda":
        choices += _on_cpu(folder, tower, precision, probes, threads)
    problem = f"The model {folder.name} has no {precision} form; use fp32."
    for number, (precision, runtime, open_network) in enumerate(choices):
        if number:
            log.warning("%s Using %s on %s instead.", problem, precision, runtime)
        try:
            network = open_network()
            cosine = probes.require(network, precision)
        except Exception as error:  # the runtimes raise errors of no common kind
            problem = f"The {tower} encoder of {folder.name} does not work in {precision} on {runtime}. {error}"
            continue
        log.info("%s: %s encoder in %s on %s, cosine %.4f to PyTorch", folder.name, tower, precision, runtime, cosine)
        return network
    raise FailedPrecondition(problem)


def _on_cpu(folder: Path, tower: str, wanted: str, probes: Probes, threads: int) -> Iterator[Choice]:
    graphs = _graphs(folder, tower, ("int8", "fp32") if wanted == "auto" else (wanted,))
    if tower == "image" and platform.machine() == "x86_64" and importlib.util.find_spec("openvino"):
        from outcrop.extraction.openvino_runtime import OpenVinoNetwork, has_bf16

        rest = probes, Manifest.read(folder).batch, threads
        if "int8" in graphs:
            yield "int8", "OpenVINO", partial(OpenVinoNetwork, graphs["int8"], "int8", *rest)
        elif wanted == "auto" and has_bf16():
            yield "bf16", "OpenVINO", partial(OpenVinoNetwork, graphs["fp32"], "bf16", *rest)
    for precision, graph in graphs.items():
        yield precision, "ONNX Runtime", partial(OnnxNetwork, graph, precision)


def _on_gpu(folder: Path, tower: str, wanted: str) -> Iterator[Choice]:
    import onnxruntime

    onnxruntime.preload_dlls()
    manifest = Manifest.read(folder)
    for precision, graph in _graphs(folder, tower, ("fp16", "fp32") if wanted == "auto" else (wanted,)).items():
        if tower != "image":
            yield precision, "CUDA", partial(OnnxNetwork, graph, precision, [CUDA])
            continue
        if precision == "fp16" and not manifest.any_size and importlib.util.find_spec("tensorrt"):
            yield precision, "TensorRT", partial(_with_tensorrt, graph, manifest.window)
        yield precision, "CUDA", partial(DeviceNetwork, graph, precision, [CUDA], manifest.window)


def _with_tensorrt(graph: Path, window: int) -> Network:
    importlib.import_module("tensorrt")  # it loads the libraries that ONNX Runtime then looks for
    return DeviceNetwork(graph, "fp16", [tensorrt(graph, window), CUDA], window)


def _graphs(folder: Path, tower: str, precisions: tuple[str, ...]) -> dict[str, Path]:
    return {p: graph for p in precisions if (graph := folder / f"{tower}-{p}.onnx").is_file()}

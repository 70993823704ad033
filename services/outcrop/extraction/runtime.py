"""ONNX Runtime sessions, each proved on this machine against vectors from PyTorch before it serves."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from outcrop.errors import FailedPrecondition
from outcrop.vectors import Floats, unit

log = logging.getLogger(__name__)

_CUDA = "CUDAExecutionProvider"
_PREFERRED = {"cpu": ("int8", "fp32"), "cuda": ("fp16", "fp32")}
_LEAST_COSINE = {"int8": 0.98, "fp16": 0.995, "fp32": 0.999}


@dataclass(frozen=True)
class Network:
    """One tower of a model, ready to run. Any number of threads may call it."""

    session: onnxruntime.InferenceSession
    device: str
    precision: str

    def __call__(self, inputs: NDArray) -> Floats:
        return _run(self.session, inputs)

    @property
    def has_maps(self) -> bool:
        return any(output.name == "maps" for output in self.session.get_outputs())

    def maps(self, inputs: NDArray) -> Floats:
        """The last convolutional map of each window: windows x rows x columns x channels."""
        return _run(self.session, inputs, "maps")


def load_network(folder: Path, tower: str, device: str, precision: str) -> Network:
    """Opens the `image` or `text` tower.

    `device` and `precision` may be `auto`: then the fastest that passes the check is taken. One that is asked for
    by name and does not work is an error.
    """
    devices = [device]
    if device == "auto":
        devices = ["cuda", "cpu"] if _CUDA in onnxruntime.get_available_providers() else ["cpu"]
    choices = [(d, p) for d in devices for p in (_PREFERRED[d] if precision == "auto" else [precision])]
    choices = [(d, p) for d, p in choices if (folder / f"{tower}-{p}.onnx").is_file()]
    problem = f"The model {folder.name} has no {precision} form; use fp32."
    for number, (device, precision) in enumerate(choices):
        if number:
            log.warning("%s Using %s on %s instead.", problem, precision, device)
        try:
            session = open_session(folder / f"{tower}-{precision}.onnx", device)
        except FailedPrecondition as error:
            problem = str(error)
            continue
        if (cosine := least_cosine(session, folder / f"{tower}-probes.npz")) >= _LEAST_COSINE[precision]:
            log.info(
                "%s: %s encoder in %s on %s, cosine %.4f to PyTorch", folder.name, tower, precision, device, cosine
            )
            return Network(session, device, precision)
        problem = (
            f"The {tower} encoder of {folder.name} failed its start-up check in {precision} on {device}: "
            f"its cosine to the reference is {cosine:.4f}, below {_LEAST_COSINE[precision]}."
        )
    raise FailedPrecondition(problem)


def open_session(graph: Path, device: str) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Batches run side by side, a thread each: that scales better than many threads on one batch.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if device == "cpu":
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    if _CUDA not in onnxruntime.get_available_providers():
        raise FailedPrecondition(
            "CUDA was asked for, but this ONNX Runtime has no CUDA support. Install Outcrop with its `gpu` extra "
            "instead of `cpu`, or set OUTCROP_DEVICE=cpu."
        )
    onnxruntime.preload_dlls()
    try:
        providers = [(_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})]
        session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    except Exception as error:
        raise FailedPrecondition(f"CUDA could not be started: {error}") from error
    if _CUDA not in session.get_providers():
        raise FailedPrecondition("CUDA could not be started: there is no GPU, or its driver or cuDNN is missing.")
    return session


def least_cosine(session: onnxruntime.InferenceSession, probes: Path) -> float:
    """How close the session comes to the reference vectors, at worst. -1 if it gives NaN."""
    with np.load(probes) as reference:
        vectors = _run(session, reference["inputs"])
        if vectors.shape != reference["vectors"].shape or not np.isfinite(vectors).all():
            return -1.0
        return float((unit(vectors) * unit(reference["vectors"])).sum(axis=1).min())


def _run(session: onnxruntime.InferenceSession, inputs: NDArray, output: str = "vectors") -> Floats:
    return session.run([output], {session.get_inputs()[0].name: inputs})[0]

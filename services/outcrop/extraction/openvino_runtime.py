"""Image encoders on OpenVINO, which on x86 CPUs fuses the work around each matrix product into it."""

# ruff: noqa: E402

import contextlib
import functools
import hashlib
import os
import queue
import secrets
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# Importing OpenVINO imports its model converter, which then reports to Intel. None in sys.modules makes that import,
# and any of the library that sends the reports, fail; OpenVINO goes on without them.
sys.modules["openvino.tools.ovc"] = sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import numpy as np
import openvino
from numpy.typing import NDArray

from outcrop import settings
from outcrop.extraction.batcher import yield_to_others
from outcrop.extraction.network import Network
from outcrop.extraction.probing import Probes
from outcrop.vectors import Floats

_ANY_SIZE = (1, -1, -1, 3)
_KEPT_SIZES = 500  # of kernels, for images of any size: the default of 5,000 grows to gigabytes


@functools.cache
def core() -> Any:
    return openvino.Core()


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class OpenVinoNetwork(Network):
    """Compiled for one window and, on first need, for a full batch: fixed shapes run a tenth faster than free ones.

    Both forms give the same vector. Each passes the start-up check before it serves.
    """

    def __init__(self, graph: Path, precision: str, probes: Probes, batch: int, threads: int) -> None:
        self._graph, self._probes, self._threads = graph, probes, threads
        self._window = probes.inputs.shape[1:]
        self._lock = threading.Lock()
        self._single = Compiled(graph, (1, *self._window), threads)
        self._others: dict[tuple[int, ...], Compiled] = {}
        super().__init__("OpenVINO", "cpu", precision, self._single.outputs, batch)

    def __call__(self, inputs: NDArray, output: str = "vectors") -> Floats:
        if inputs.shape[1:] != self._window:
            return self._other(_ANY_SIZE)(inputs, output)
        # One window short of a batch is still cheaper padded than singly.
        full = min(len(inputs), (len(inputs) + (self.batch > 4)) // self.batch * self.batch)
        parts = [self._other((self.batch, *self._window))(inputs[:full], output)] if full else []
        return np.concatenate([*parts, self._single(inputs[full:], output)] if full < len(inputs) else parts)

    def _other(self, shape: tuple[int, ...]) -> "Compiled":
        with self._lock:
            if shape not in self._others:
                # OpenVINO's threads inherit the priority of the thread that compiles, and only large jobs fill batches.
                with ThreadPoolExecutor(1, initializer=yield_to_others) as background:
                    compiled = background.submit(Compiled, self._graph, shape, self._threads).result()
                self._probes.require(compiled, self.precision)
                self._others[shape] = compiled
            return self._others[shape]


class Compiled:
    """A graph at one batch size, with a stream of one thread for each CPU. The streams share the weights."""

    def __init__(self, graph: Path, shape: tuple[int, ...], threads: int) -> None:
        options = {
            "INFERENCE_PRECISION_HINT": "bf16" if has_bf16() else "f32",  # of what is not in integers
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
            "CPU_RUNTIME_CACHE_CAPACITY": _KEPT_SIZES,
        }
        self._model, self._batch = _compile(graph, shape, options), shape[0]
        self.outputs = [name for output in self._model.outputs for name in output.names]
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def __call__(self, inputs: NDArray, output: str = "vectors") -> Floats:
        try:
            request = self._idle.get_nowait()
        except queue.Empty:
            request = self._model.create_infer_request()
        results = []
        for start in range(0, len(inputs), self._batch):
            part = inputs[start : start + self._batch]
            padded = part if len(part) == self._batch else np.resize(part, (self._batch, *part.shape[1:]))
            # Not `infer`: it runs on the caller's thread, and two callers can then be given one stream.
            request.start_async([padded])
            request.wait()
            results.append(request.get_tensor(output).data[: len(part)].copy())
        self._idle.put(request)
        return np.concatenate(results)


@functools.cache
def _mapped(path: Path) -> Any:
    """Never released: a model that is imported from it goes on reading it."""
    return openvino.Tensor(np.memmap(path, mode="c"), shared_memory=True)


def _compile(graph: Path, shape: tuple[int, ...], options: dict[str, Any]) -> Any:
    """Compiling takes a second or two, so the result is kept. OpenVINO's own cache is not safe between processes."""
    machine = [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    facts = graph.stat().st_mtime_ns, openvino.__version__, machine, options["INFERENCE_PRECISION_HINT"]
    name = f"{graph.parent.name}.{graph.stem}.{shape[0]}x{shape[1]}"
    kept = settings.cache() / "openvino" / f"{name}.{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    with contextlib.suppress(OSError, ValueError, RuntimeError):  # it is missing or damaged
        return core().import_model(_mapped(kept), "CPU", options)
    model = core().read_model(graph)
    model.reshape(list(shape))
    compiled = core().compile_model(model, "CPU", options)
    with contextlib.suppress(OSError):  # a cache that is full or read-only only costs time
        kept.parent.mkdir(parents=True, exist_ok=True)
        for outdated in kept.parent.glob(f"{name}.*"):
            outdated.unlink()
        with (draft := kept.with_name(f"{name}.{secrets.token_hex(8)}.draft")).open("wb") as file:
            file.write(compiled.export_model().getbuffer())
            os.fsync(file.fileno())
        draft.rename(kept)
    return compiled

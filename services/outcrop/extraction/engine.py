"""Multiscale context features (Todescato et al., 2023): an image's windows, embedded and pooled scale by scale."""

import functools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.extraction.batcher import Batcher
from outcrop.extraction.models import Manifest, ensure_model, model_folder
from outcrop.extraction.network import Network, Windows
from outcrop.extraction.runner import Runner
from outcrop.extraction.runtime import load_network
from outcrop.extraction.text import TextEncoder
from outcrop.extraction.windows import tile
from outcrop.images.resize import resize
from outcrop.spaces import Space
from outcrop.vectors import Floats, unit

T = TypeVar("T")
_GPU_LANES = 2  # one sends its batch while the other computes


@dataclass(frozen=True)
class ScaleFeatures:
    vector: Floats
    windows: Floats
    """Windows x dimension."""
    boxes: Floats
    """Windows x (x0, y0, x1, y1), as fractions of the upright image."""


class Engine:
    """Loads each model on its first use, and runs them all through one batcher for each device."""

    def __init__(
        self, threads: int, device: str = "auto", precision: str = "auto", *, presets_only: bool = False
    ) -> None:
        """With `presets_only`, no other model is downloaded on its first use."""
        self._presets_only = presets_only
        self._threads = threads
        self._device = device
        self._precision = precision
        self._loaded: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def manifest(self, model: str) -> Manifest:
        return self._once(model, lambda: Manifest.read(ensure_model(model, presets_only=self._presets_only)))

    def manifest_for(self, space: Space) -> Manifest:
        """Also checks that the model can do what the space asks."""
        manifest = self.manifest(space.model)
        if space.layout == "whole" and not manifest.any_size:
            raise InvalidArgument(f"{space.model} takes windows of one size: `whole` needs a convolutional network.")
        return manifest

    def network(self, model: str, precision: str = "") -> Network:
        """The model's image encoder."""
        return self.tower(model, "image", precision or self._precision)

    def tower(self, model: str, tower: str, precision: str) -> Network:
        """The model's `image`, `text` or `multilingual` encoder."""
        return self._once((model, tower, precision), functools.partial(self._load, model, tower, precision))

    def embed_image(
        self,
        pixels: NDArray[np.uint8],
        space: Space,
        *,
        precision: str = "",
        bulk: bool = False,
        wanted: Callable[[], bool] = lambda: True,
    ) -> list[ScaleFeatures]:
        """The features of an upright RGB image at each of the space's scales."""
        manifest = self.manifest_for(space)
        runner, running = self._runner(space.model, precision), []
        for scale in space.scales:
            tiling = tile(pixels.shape[1], pixels.shape[0], space, scale, manifest.window)
            windows = Windows(resize(pixels, tiling.width, tiling.height), tiling.windows)
            running.append((runner.start(windows, bulk=bulk, wanted=wanted), tiling.boxes))
        return [ScaleFeatures(_pool(vectors := wait(), space.pooling), vectors, boxes) for wait, boxes in running]

    def seconds(self, space: Space, precision: str = "") -> float:
        """About how long all lanes together take for a 4:3 image, going by the latest batches."""
        return _usual_windows(space) * self._runner(space.model, precision).window_seconds

    def last_map(self, pixels: NDArray[np.uint8], model: str, *, bulk: bool, wanted: Callable[[], bool]) -> Floats:
        """Rows x columns x channels, of the pixels at their own size."""
        if "maps" not in self.network(model).outputs:
            raise InvalidArgument(f"{model} gives no convolutional map. Take a network such as densenet121.")
        return _finite(self._runner(model, "").last_map(pixels, bulk=bulk, wanted=wanted))

    def embed_text(self, text: str, model: str, precision: str = "") -> Floats:
        """A unit vector that can be compared with the model's image vectors."""
        if not self.manifest(model).context_length:
            raise InvalidArgument(f"The model {model} has no text encoder. Search it by example, or use clip.")
        load = functools.partial(self.tower, precision=precision or self._precision)
        return self._once((TextEncoder, model, precision), lambda: TextEncoder(model, load)).embed(text)

    def close(self) -> None:
        for item in list(self._loaded.values()):
            if isinstance(item, Batcher):
                item.close()

    def _runner(self, model: str, precision: str) -> Runner:
        network = self.network(model, precision)
        lanes = self._threads if network.device == "cpu" else _GPU_LANES
        batcher = self._once((Batcher, network.device), lambda: Batcher(lanes))
        return self._once(network, lambda: Runner(model, network, batcher))

    def _load(self, model: str, tower: str, precision: str) -> Network:
        if self.manifest(model) != Manifest.read(model_folder(model)):
            raise FailedPrecondition(f"The model {model} was replaced while the server ran. Restart the server.")
        return load_network(model_folder(model), tower, self._device, precision, self._threads)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """A lock for each key, so that a model which takes a minute to export holds up no other."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._loaded:
                self._loaded[key] = make()
            return self._loaded[key]


@functools.lru_cache(maxsize=64)
def _usual_windows(space: Space) -> int:
    """Counted without the stride, which can mean more windows than are worth listing."""
    covering = replace(space, stride=None)
    return (100 if space.stride else 1) * sum(len(tile(4, 3, covering, scale, 224).windows) for scale in space.scales)


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise FailedPrecondition("The model overflowed on this image. Set OUTCROP_PRECISION=fp32.")
    return values


def _pool(vectors: Floats, pooling: str) -> Floats:
    vectors = _finite(vectors)
    if pooling == "median":
        return np.median(unit(vectors), axis=0)
    return (vectors if pooling == "raw-mean" else unit(vectors)).mean(axis=0)

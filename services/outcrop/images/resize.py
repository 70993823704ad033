"""The project's one resampler: Pillow's bicubic filter, on which CLIP was trained, in SIMD code."""

import os
from collections.abc import Iterable
from math import ceil, floor

import numpy as np
from cykooz_resizer import CropBox, FilterType, ImageData, PixelType, ResizeAlg, ResizeOptions, Resizer
from numpy.typing import NDArray

# Callers already run in parallel. The library's own pool, which reads this on first use, would only compete.
os.environ.setdefault("RAYON_NUM_THREADS", "1")

Pixels = NDArray[np.uint8]

_PIXEL_TYPES = {1: PixelType.U8, 3: PixelType.U8x3, 4: PixelType.U8x4}
_FILTER_RADIUS = 2


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Scale H x W or H x W x C pixels, with antialiasing. At their own size they are returned uncopied."""
    if pixels.shape[:2] == (height, width):
        return pixels
    return _resample(pixels, width, height).copy()


def resize_bands(bands: Iterable[Pixels], rows: int, width: int, height: int) -> Pixels:
    """Scale an image of `rows` rows that arrives as bands of whole rows, top first, holding about one at a time."""
    scale = rows / height
    margin = ceil(_FILTER_RADIUS * max(scale, 1)) + 1
    result = held = np.empty(0, np.uint8)
    first = done = 0  # The source row at which `held` begins, and the rows of the result that are made.
    for band in bands:
        if len(band) == rows:
            return resize(band, width, height)
        if not result.size:
            result = np.empty((height, width, *band.shape[2:]), np.uint8)
        if (band.shape[1], rows) == (width, height):
            result[done : done + len(band)] = band
            done += len(band)
            continue
        held = np.concatenate([held, band]) if held.size else band
        end = first + len(held)
        ready = height if end == rows else floor((end - margin) / scale)
        if ready > done:
            top = done * scale - first
            span = min((ready - done) * scale, len(held) - top - 1e-6)
            result[done:ready] = _resample(held, width, ready - done, CropBox(0, top, held.shape[1], span))
            keep = max(first, floor(ready * scale) - margin)
            held, first, done = held[keep - first :], keep, ready
    if done != height:
        raise ValueError("the image ends before its last row")
    return result


def _resample(pixels: Pixels, width: int, height: int, box: CropBox | None = None) -> Pixels:
    """The result is read-only."""
    kind = _PIXEL_TYPES[pixels.shape[2] if pixels.ndim == 3 else 1]
    source = ImageData(pixels.shape[1], pixels.shape[0], kind, pixels.tobytes())
    target = ImageData(width, height, kind)
    # Catmull-Rom is the cubic with a = -0.5, as in Pillow. A fourth channel is black ink, never alpha.
    options = ResizeOptions(ResizeAlg.convolution(FilterType.catmull_rom), use_alpha=False, crop_box=box)
    Resizer().resize(source, target, options)
    return np.frombuffer(target.get_buffer(), np.uint8).reshape(height, width, *pixels.shape[2:])

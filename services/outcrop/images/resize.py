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
_LEAST_ROWS = 16
"""Blocks overlap by four rows of the result, so much thinner ones would mostly repeat work."""
_BLOCK_BYTES = 2 << 20
"""The library copies its input and output with the GIL held. Blocks keep each copy short, and in the cache."""


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Scale H x W or H x W x C pixels, with antialiasing. At their own size they are returned uncopied."""
    if pixels.shape[:2] == (height, width):
        return pixels
    result = np.empty((height, width, *pixels.shape[2:]), np.uint8)
    _fill(result, pixels, 0, len(pixels) / height)
    return result


def resize_bands(bands: Iterable[Pixels], rows: int, width: int, height: int) -> Pixels:
    """Scale an image of `rows` rows that arrives as bands of whole rows, top first, holding a few at a time."""
    scale = rows / height
    result = np.empty(0, np.uint8)
    held: list[Pixels] = []
    first = end = done = 0  # The source rows that `held` spans, and the rows of the result that are made.
    for band in bands:
        if len(band) == rows:
            return resize(band, width, height)
        if not result.size:
            result = np.empty((height, width, *band.shape[2:]), np.uint8)
        narrowed = resize(band, width, len(band))  # At once, so that the rows which must be held are short.
        if rows == height:
            result[done : done + len(band)] = narrowed
            done += len(band)
            continue
        held.append(narrowed)
        end += len(band)
        ready = height if end == rows else floor((end - _reach(scale)) / scale)
        if ready == height or ready >= done + _LEAST_ROWS:
            source = np.concatenate(held)
            _fill(result[done:ready], source, done * scale - first, scale)
            keep = max(first, floor(ready * scale) - _reach(scale))
            held, first, done = [source[keep - first :].copy()], keep, ready
    if done != height:
        raise ValueError("the image ends before its last row")
    return result


def _reach(scale: float) -> int:
    """How many source rows beyond a block the filter looks at."""
    return ceil(2 * max(scale, 1)) + 1


def _fill(target: Pixels, source: Pixels, top: float, scale: float) -> None:
    """Resample into `target`, whose first row begins at the source's row `top`, and each covers `scale` rows."""
    kind = _PIXEL_TYPES[source.shape[2] if source.ndim == 3 else 1]
    step = max(_LEAST_ROWS, int(_BLOCK_BYTES / max(source[0].size * scale, target[0].size)))
    resizer = Resizer()
    for row in range(0, len(target), step):
        block = target[row : row + step]
        start, stop = top + row * scale, top + (row + len(block)) * scale
        first = max(0, floor(start) - _reach(scale))
        rows = source[first : ceil(stop) + _reach(scale)]
        offset = start - first
        # Rounding must not carry the box past the last row.
        span = len(block) * scale if stop < len(source) - 1e-6 else len(rows) - offset - (1e-9 if offset else 0)
        box = CropBox(0, offset, source.shape[1], span)
        # Catmull-Rom is the cubic with a = -0.5, as in Pillow. A fourth channel is black ink, never alpha.
        options = ResizeOptions(ResizeAlg.convolution(FilterType.catmull_rom), use_alpha=False, crop_box=box)
        scaled = ImageData(block.shape[1], len(block), kind)
        resizer.resize(ImageData(rows.shape[1], len(rows), kind, rows.tobytes()), scaled, options)
        block[:] = np.frombuffer(scaled.get_buffer(), np.uint8).reshape(block.shape)

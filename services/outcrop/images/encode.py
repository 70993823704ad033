"""Pixels to files that any browser shows."""

import cv2
import numpy as np
import simplejpeg

from outcrop.images.resize import Pixels, resize

_JPEG_MAX_SIDE = 65_500
_PNG_MAX_SIDE = 1_000_000
_SAMPLED_ROWS = 64
_FLAT_SHARE = 0.6


def encode(pixels: Pixels) -> tuple[bytes, str]:
    """H x W x 3 pixels as a file and its media type: lossless PNG for drawings, high-quality JPEG for photographs."""
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape[:2]
    rows = pixels[:: max(1, height // _SAMPLED_ROWS)]
    grey = _is_grey(rows) and _is_grey(pixels)
    if max(height, width) <= _JPEG_MAX_SIDE and not _is_drawing(rows):
        # Chroma is kept whole, for the thin coloured lines that are drawn over photographs and sections.
        return simplejpeg.encode_jpeg(pixels, 92, colorsubsampling="Gray" if grey else "444"), "image/jpeg"
    return _png(pixels, grey), "image/png"


def thumbnail(pixels: Pixels, long_side: int = 384) -> bytes:
    """A JPEG of the whole image that fits a square of `long_side`. A small image is not enlarged."""
    small = np.ascontiguousarray(_fit(pixels, long_side))
    return simplejpeg.encode_jpeg(small, 82, colorsubsampling="420")


def _fit(pixels: Pixels, long_side: int) -> Pixels:
    height, width = pixels.shape[:2]
    scale = min(1.0, long_side / max(height, width))
    return resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))


def _png(pixels: Pixels, grey: bool) -> bytes:
    from imagecodecs import PNG, png_encode

    pixels = _fit(pixels, _PNG_MAX_SIDE)
    # One fixed filter takes a third of the time of trying all five on each row, and suits drawings.
    return bytes(png_encode(cv2.extractChannel(pixels, 0) if grey else pixels, level=2, filter=PNG.FILTER.UP))


def _is_grey(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(np.ascontiguousarray(pixels))
    return np.array_equal(red, green) and np.array_equal(red, blue)


def _is_drawing(rows: Pixels) -> bool:
    """Whether most pixels equal their neighbour, which a sensor's noise does not allow."""
    return rows.shape[1] < 2 or float((rows[:, 1:] == rows[:, :-1]).all(axis=2).mean()) >= _FLAT_SHARE

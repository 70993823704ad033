"""The pixels that local features are taken from."""

import math

import cv2
import numpy as np

from outcrop.images.resize import Pixels, resize

_LAPLACIAN_SHARPENING = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)


def scaled(pixels: Pixels, side: int, multiple: int) -> Pixels:
    """The image at about the area of a square of `side`, each side a whole number of `multiple`.

    Every image then costs the same and gives as many features. A strip too thin for that is squeezed.
    """
    height, width = pixels.shape[:2]
    cells = side / multiple
    stretch = min(math.sqrt(max(width, height) / min(width, height)), cells / 2)
    long, short = round(cells * stretch) * multiple, round(cells / stretch) * multiple
    return resize(pixels, long, short) if width > height else resize(pixels, short, long)


def enhanced(pixels: Pixels) -> Pixels:
    """Histogram equalisation, then Laplacian sharpening. Only the lightness changes."""
    luma, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    luma = cv2.filter2D(cv2.equalizeHist(luma), -1, _LAPLACIAN_SHARPENING)
    return np.asarray(cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2RGB), np.uint8)

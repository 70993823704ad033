"""Whether two thumbnails show one picture, rescaled or recompressed, or two pictures in one style."""

import cv2
import numpy as np
import simplejpeg

from outcrop.images.resize import resize

_MOST_SIDE = 192
_NOISE = 30  # grey levels that heavy compression may move where a picture is flat
_NEIGHBOURS, _SURROUNDINGS = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)


def worst_difference(first: bytes, second: bytes) -> float:
    """The strongest mark that one JPEG has and the other lacks, as a share of the contrast around it.

    The worst place counts, not the average: two charts can agree everywhere but for one thin curve.
    """
    a, b = simplejpeg.decode_jpeg(first), simplejpeg.decode_jpeg(second)
    height, width = min(a.shape[:2], b.shape[:2])
    zoom = min(0.6, _MOST_SIDE / max(width, height))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    a, b = _softened(resize(a, *size)), _softened(resize(b, *size))
    # A pixel may match any neighbour of its counterpart, since resamplers disagree by a fraction of a pixel.
    beyond = [
        difference
        for x, y in ((a, b), (b, a))
        for difference in (cv2.subtract(x, cv2.dilate(y, _NEIGHBOURS)), cv2.subtract(cv2.erode(y, _NEIGHBOURS), x))
    ]
    contrast = np.minimum(*(cv2.morphologyEx(x, cv2.MORPH_GRADIENT, _SURROUNDINGS) for x in (a, b)))
    return float((np.maximum.reduce(beyond) / (contrast * np.float32(0.5) + _NOISE)).max())


def _softened(pixels: np.ndarray) -> np.ndarray:
    """Colour more than brightness, because JPEG keeps it at half the resolution and quantises it harder."""
    channels = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    return cv2.merge([cv2.GaussianBlur(c, (0, 0), sigma) for c, sigma in zip(channels, (0.7, 2, 2), strict=True)])

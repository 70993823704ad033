"""Tell in a few milliseconds whether a picture is worth reading."""

import math

import cv2
import numpy as np

from outcrop.documents.ocr.engine import Pixels, shrink

_AREA = 450 * 600
_CONTRAST = 60


def may_hold_text(pixels: Pixels) -> bool:
    """Tell whether an RGB picture shows something like words: rows of sharp strokes on a plain ground.

    Grains, foliage and rock have strokes too, but no plain ground around them. A picture whose short side is
    about 450 pixels is enough; larger ones are reduced.
    """
    if min(pixels.shape[:2]) < 8:
        return False
    scale = min(1.0, math.sqrt(_AREA / (pixels.shape[0] * pixels.shape[1])))
    step = max(1, int(0.5 / scale))
    grey = np.asarray(cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY), np.uint8)
    grey = shrink(grey, max(8, round(pixels.shape[1] * scale)), max(8, round(pixels.shape[0] * scale)))
    # On paper, lettering may be too small to make out at this size, so any marks count.
    paper = np.count_nonzero(grey > 235) / grey.size
    return any(
        _count_words(ground, _CONTRAST // 2 if paper > 0.4 and ground is grey else _CONTRAST) > 0
        for ground in (grey, 255 - grey)
    )


def _count_words(grey: Pixels, contrast: int) -> int:
    """Count the rows of dark strokes that have a clear, even band above and below."""
    darkness = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 9), np.uint8))
    strokes = (darkness > contrast).view(np.uint8)
    rows = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8))
    rows = cv2.morphologyEx(rows, cv2.MORPH_OPEN, np.ones((2, 7), np.uint8))
    x, y, w, h, area = cv2.connectedComponentsWithStats(rows, connectivity=4)[2][1:].T
    shaped = (h >= 3) & (w >= 16) & (w >= 2.5 * h) & (area > 0.5 * w * h)
    count = 0
    for left, top, width, height in np.stack([x, y, w, h], axis=1)[shaped][:200].tolist():
        columns = slice(left, left + width)
        depth = float(darkness[top : top + height, columns].max())
        reach = 3 + height // 3
        bands = grey[max(0, top - reach) : top, columns], grey[top + height : top + height + reach, columns]
        if all(band.size and band.std(axis=1).min() < 0.06 * depth for band in bands):
            middle = strokes[top + height // 2, columns]
            count += np.count_nonzero(middle[1:] > middle[:-1]) >= 3
    return count

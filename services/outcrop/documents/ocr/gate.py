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
    # Lettering on paper may be too small to make out at this size, so any fine marks count.
    if np.count_nonzero(grey > 235) > 0.4 * grey.size and np.count_nonzero(_strokes(grey, _CONTRAST // 2)) > 40:
        return True
    plain = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 15), np.uint8)) < 24).view(np.uint8)
    return _has_word(grey, plain) or _has_word(255 - grey, plain)


def _strokes(grey: Pixels, contrast: int) -> Pixels:
    return (cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 9), np.uint8)) > contrast).view(np.uint8)


def _has_word(grey: Pixels, plain: Pixels) -> bool:
    """Look for a row of dark strokes with a plain band both above and below."""
    strokes = _strokes(grey, _CONTRAST)
    rows = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8))
    rows = cv2.morphologyEx(rows, cv2.MORPH_OPEN, np.ones((3, 15), np.uint8))
    for contour in cv2.findContours(rows, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        columns, reach = slice(left, left + width), 4 + height // 2
        bands = plain[max(0, top - reach) : top, columns], plain[top + height : top + height + reach, columns]
        if width >= 2.5 * height and all(band.any() and band.sum(axis=1).max() > 0.8 * width for band in bands):
            middle = strokes[top + height // 2, columns]
            if np.count_nonzero(middle[1:] > middle[:-1]) >= 3:
                return True
    return False

"""What a person wants of a segmentation: a picture of it, and the distribution of sizes."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from outcrop.descriptors.grains.regions import Labels
from outcrop.descriptors.grains.segment import outlines
from outcrop.images.resize import Pixels
from outcrop.vectors import Floats

_TINT = 0.2
_WENTWORTH = (
    "clay",
    *(f"{grade}silt" for grade in ("very fine ", "fine ", "medium ", "coarse ")),
    *(f"{grade}sand" for grade in ("very fine ", "fine ", "medium ", "coarse ", "very coarse ")),
    "granule",
    *["pebble"] * 4,
    *["cobble"] * 2,
    "boulder",
)
"""Each class ends at twice the diameter of the one before."""
_CLAY_MICROMETRES = 1000 / 256


@dataclass(frozen=True)
class SizeClass:
    name: str
    """On Wentworth's scale. Empty where sizes are in pixels."""
    least: float
    most: float
    count: int
    area_share: float


def overlay(pixels: Pixels, labels: Labels) -> Pixels:
    """Each grain outlined and lightly tinted in a colour of its own. The matrix is left as it is."""
    hues = (np.arange(labels.max() + 1) * 0.618034 % 1 * 180).astype(np.uint8)
    bright = np.stack([hues, np.full_like(hues, 220), np.full_like(hues, 255)], axis=1)
    paint = cv2.cvtColor(bright[None], cv2.COLOR_HSV2RGB)[0].take(labels, axis=0)
    tinted = cv2.addWeighted(pixels, 1 - _TINT, paint, _TINT, 0)
    result = cv2.copyTo(tinted, (labels > 0).view(np.uint8), pixels.copy())
    return np.asarray(cv2.copyTo(paint, outlines(labels).view(np.uint8), result), np.uint8)


def size_classes(diameters: Floats, *, physical: bool) -> list[SizeClass]:
    """Classes that double in diameter, from the finest grain to the coarsest."""
    if not len(diameters):
        return []
    base = _CLAY_MICROMETRES if physical else 1
    steps = np.floor(np.log2(diameters / base)).astype(int) + 1
    counts, areas = np.bincount(steps - steps.min()), np.bincount(steps - steps.min(), np.square(diameters))
    return [
        SizeClass(
            _WENTWORTH[min(max(step, 0), len(_WENTWORTH) - 1)] if physical else "",
            math.ldexp(base, step - 1),
            math.ldexp(base, step),
            int(count),
            float(area / areas.sum()),
        )
        for step, (count, area) in enumerate(zip(counts, areas, strict=True), int(steps.min()))
    ]


def percentile_diameters(diameters: Floats) -> list[float]:
    """D10, D50 and D90: the diameters below which a tenth, a half and nine tenths of the grains' area lies."""
    if not len(diameters):
        return [0, 0, 0]
    return np.percentile(diameters, [10, 50, 90], weights=np.square(diameters), method="inverted_cdf").tolist()

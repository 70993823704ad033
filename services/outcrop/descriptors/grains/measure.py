"""The size and shape of every grain of a label image at once, from its horizontal runs of pixels."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.grains.segment import Labels
from outcrop.vectors import Floats

MEASURES = {
    "area": 2,
    "perimeter": 1,
    "equivalent_diameter": 1,
    "longest_diameter": 1,
    "shortest_diameter": 1,
    "max_feret_diameter": 1,
    "min_feret_diameter": 1,
    "circularity": 0,
    "elongation": 0,
    "orientation": 0,
}
"""The ten measures, each with the power of length in its unit."""
LENGTH_POWERS = np.array(list(MEASURES.values()))
_CALIPER_ANGLES = np.radians(np.arange(0, 180, 10))


@dataclass(frozen=True)
class Table:
    """Row i is the grain with the label i + 1."""

    measures: Floats
    """Grains x `MEASURES`, in pixels. Orientation is in degrees, anticlockwise from the x axis, from 0 up to 180."""
    centres: Floats
    """Grains x (x, y), as fractions of the image."""
    boxes: Floats
    """Grains x (x0, y0, x1, y1), as fractions of the image."""

    def column(self, measure: str) -> Floats:
        return self.measures[:, list(MEASURES).index(measure)]


def measure(labels: Labels) -> Table:
    """Labels must run from 1 without a gap."""
    height, width = labels.shape
    owner, row, start, length = _runs(labels)
    if not len(owner):
        return Table(*(np.empty((0, columns), np.float32) for columns in (len(MEASURES), 2, 4)))
    first = np.flatnonzero(np.diff(owner, prepend=0))
    run_counts = np.diff(first, append=len(owner))
    area = np.add.reduceat(length, first)

    def mean(values: NDArray) -> NDArray:
        return np.add.reduceat(values * length, first) / area

    x, y = start + length / 2, row + 0.5
    centre_x, centre_y = mean(x), mean(y)
    x, y = x - np.repeat(centre_x, run_counts), np.repeat(centre_y, run_counts) - y
    # A run is a solid bar, whose own spread adds to that of its centre.
    xx, yy, xy = mean(x * x + length**2 / 12), mean(y * y) + 1 / 12, mean(x * y)
    spread = np.hypot(xx - yy, 2 * xy)
    longest, shortest = np.sqrt(8 * (xx + yy + spread)), np.sqrt(8 * (xx + yy - spread))
    orientation = np.round(np.degrees(np.arctan2(2 * xy, xx - yy)) / 2, 3) % 180

    x, y, reach = x.astype(np.float32), y.astype(np.float32), ((length - 1) / 2).astype(np.float32)
    calipers = np.empty((len(_CALIPER_ANGLES), len(area)), np.float32)
    for caliper, angle in zip(calipers, _CALIPER_ANGLES, strict=True):
        cos, sin = math.cos(angle), math.sin(angle)
        along, ends = cos * x + sin * y, abs(cos) * reach
        caliper[:] = np.maximum.reduceat(along + ends, first) - np.minimum.reduceat(along - ends, first) + 1

    perimeter = _perimeters(labels, run_counts)
    circularity = np.minimum(4 * np.pi * area / perimeter**2, 1)
    sizes = [area, perimeter, np.sqrt(4 * area / np.pi), longest, shortest, calipers.max(axis=0), calipers.min(axis=0)]
    left, right = np.minimum.reduceat(start, first), np.maximum.reduceat(start + length, first)
    boxes = np.stack([left, row[first], right, row[first + run_counts - 1] + 1], axis=1) / ([width, height] * 2)
    return Table(
        np.stack([*sizes, circularity, longest / shortest, orientation], axis=1, dtype=np.float32),
        np.stack([centre_x / width, centre_y / height], axis=1, dtype=np.float32),
        boxes.astype(np.float32),
    )


def _runs(labels: Labels) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The label, row, first column and length of each run, by label and then from the top."""
    begins = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=begins[:, 1:])
    places = np.flatnonzero(begins)
    owner, length = labels.ravel()[places], np.diff(places, append=labels.size)
    # Sorting one packed key is several times as fast as a stable argsort.
    order = np.sort(owner.astype(np.int64) << 32 | np.arange(len(owner)))[np.count_nonzero(owner == 0) :] & 0xFFFFFFFF
    return owner[order], *np.divmod(places[order], labels.shape[1]), length[order]


def _perimeters(labels: Labels, run_counts: NDArray) -> NDArray:
    """Crofton's formula in four directions, which a staircase of pixels does not lengthen."""
    padded = np.pad(labels, 1)

    def entries(before: Labels) -> NDArray:
        return np.bincount(labels.ravel().take(np.flatnonzero(labels != before)), minlength=len(run_counts) + 1)[1:]

    diagonal = entries(padded[:-2, :-2]) + entries(padded[:-2, 2:])
    return np.pi / 4 * (run_counts + entries(padded[:-2, 1:-1]) + diagonal / np.sqrt(2))

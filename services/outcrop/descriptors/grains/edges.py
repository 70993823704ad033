"""Telling the edges of grains from blur, noise and uneven lighting."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree

from outcrop.descriptors.grains.regions import Labels
from outcrop.images.resize import Pixels
from outcrop.vectors import Floats

_SQUARE = np.ones((3, 3), np.uint8)
_EDGE_PAIRS, _NOISE_PAIRS = 40_000, 5000
_WEAK_EDGE, _NOISE_SHARE = 0.4, 0.08
_LEAST_STEP, _NOISE_MARGIN = 30, 4


def crisp(pixels: Pixels) -> Pixels:
    """Turns soft edges into steps where they are steepest.

    Left soft, the colours halfway along an edge fall into a third cluster, and ring every grain with false ones.
    """
    image = cv2.medianBlur(pixels, 3)
    for _ in range(2):
        low, high = cv2.erode(image, _SQUARE), cv2.dilate(image, _SQUARE)
        image = cv2.copyTo(high, cv2.compare(cv2.subtract(high, image), cv2.subtract(image, low), cv2.CMP_LT), low)
    return np.asarray(image, np.uint8)


def clear_step(classes: Pixels, pixels: Pixels) -> float:
    """A difference between neighbouring pixels that the noise and texture inside a cluster do not explain."""
    flat = classes.ravel()
    places = np.arange(0, flat.size - 1, flat.size // _NOISE_PAIRS | 1)
    places = places[flat[places] == flat[places + 1]]
    noise = _difference(pixels.reshape(-1, 3), places, places + 1).sum() / max(len(places), 1)
    return _LEAST_STEP + _NOISE_MARGIN * float(noise)


def without_false_edges(classes: Pixels, centres: Floats, pixels: Pixels, step: float) -> Pixels:
    """Joins clusters that k-means cut out of noise or uneven lighting.

    Their border is far weaker than those between real colours, and they explain little of the variance.
    """
    rows = slice(None, None, max(1, classes.size // _EDGE_PAIRS))
    sampled, flat, count = pixels[rows].reshape(-1, 3), classes[rows].ravel(), len(centres)
    across = np.flatnonzero(flat[1:] != flat[:-1])
    across = across[(across + 1) % classes.shape[1] > 0]
    if not len(across):
        return classes
    left, right = flat[across].astype(np.intp), flat[across + 1]
    pairs = np.minimum(left, right) * count + np.maximum(left, right)
    lengths = np.bincount(pairs, minlength=count**2)
    strengths = np.bincount(pairs, _difference(sampled, across, across + 1), count**2) / np.maximum(lengths, 1)
    tree = minimum_spanning_tree((strengths * (lengths >= min(10, lengths.max()))).reshape(count, count)).tocoo()
    weak = min(_WEAK_EDGE * tree.data.max(initial=0), step)
    sizes = np.bincount(flat, minlength=count)

    def explained(groups: NDArray) -> float:
        members = np.eye(count)[groups].T * sizes
        sums = members @ (centres - sizes @ centres / len(flat))
        return float(np.square(sums).sum(axis=1) @ (1 / np.maximum(members.sum(axis=1), 1)))

    groups = np.arange(count)
    least = (1 - _NOISE_SHARE) * explained(groups)
    for strength, first, second in sorted(zip(tree.data, tree.row, tree.col, strict=True)):
        joined = np.where(groups == groups[second], groups[first], groups)
        if strength < weak and explained(joined) >= least:
            groups = joined
    numbers = np.unique(groups, return_inverse=True)[1]
    return np.asarray(cv2.LUT(classes, np.resize(numbers, 256).astype(np.uint8)), np.uint8)


def fill(labels: Labels, pixels: Pixels) -> None:
    """Pixels without a label, up to two deep, join the neighbour that they resemble most."""
    flat, colour, width = labels.ravel(), pixels.reshape(-1, 3), labels.shape[1]
    for _ in range(2):
        loose = np.flatnonzero(flat == 0)
        column = loose % width
        best = np.full(len(loose), 1 << 62)
        for near in (
            loose - (column > 0),
            loose + (column < width - 1),
            loose - width * (loose >= width),
            loose + width * (loose < flat.size - width),
        ):
            label = flat[near]
            # The label rides in the low bits of its cost.
            np.minimum(best, (_difference(colour, loose, near) + 1000 * (label == 0)) << 32 | label, out=best)
        flat[loose] = best.astype(np.int32)


def _difference(colours: Pixels, first: NDArray, second: NDArray) -> NDArray[np.int16]:
    red, green, blue = np.abs(colours.take(first, axis=0).astype(np.int16) - colours.take(second, axis=0)).T
    return red + green + blue

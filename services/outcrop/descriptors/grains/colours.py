"""How many colours a rock has, and which: the mosaic of superpixels, and the elbow of k-means on it."""

import math
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.images.resize import Pixels
from outcrop.vectors import Floats

EXPLAINED_VARIANCE = 0.95
STABLE_RATIO = 0.99
_DOMINANT_SHARE = 0.0005
_SUPERPIXELS = 128, 1024
"""The bounds on an adaptive count. A drawing of three colours still needs a mosaic finer than three pieces."""
_LEAST_STEP = 4
_SAMPLED_PIXELS = 4096
_LLOYD = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 10, 0.5)


def thinned(pixels: Pixels, most: int) -> Pixels:
    """About `most` pixels on an even grid. Nothing is averaged, so no colour is made up."""
    height, width = pixels.shape[:2]
    scale = math.sqrt(most / (height * width))
    if scale >= 1:
        return pixels
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST), np.uint8)


def dominant_colours(pixels: Pixels) -> int:
    """How many of 32 x 32 x 32 colours each cover a share of the image worth a superpixel."""
    counts = cv2.calcHist([pixels], [0, 1, 2], None, [32] * 3, [0, 256] * 3)
    return int(np.clip(np.count_nonzero(counts >= _DOMINANT_SHARE * counts.sum()), *_SUPERPIXELS))


def mosaic(pixels: Pixels, superpixels: int) -> tuple[NDArray[np.int32], Floats]:
    """The SLIC superpixel of each pixel, and the mean colour of each superpixel."""
    height, width = pixels.shape[:2]
    step = max(_LEAST_STEP, round(math.sqrt(height * width / superpixels)))
    if min(height, width) < 2 * step:  # OpenCV's SLIC crashes where it has no room for a seed
        pieces = np.arange(height)[:, None] // step * math.ceil(width / step) + np.arange(width) // step
    else:
        slic = cv2.ximgproc.createSuperpixelSLIC(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab), cv2.ximgproc.SLIC, step, 20)
        slic.iterate(3)
        pieces = slic.getLabels()
    sizes = np.bincount(pieces.ravel())
    sums = np.stack([np.bincount(pieces.ravel(), channel.ravel()) for channel in cv2.split(pixels)], axis=1)
    used = sizes > 0
    return (np.cumsum(used, dtype=np.int32) - 1)[pieces], (sums[used] / sizes[used, None]).astype(np.float32)


def elbow(colours: Floats, rule: str, most: int) -> int:
    """The first k that explains 0.95 of the variance (`fixed`), or 0.99 of what k + 1 explains (`stable`)."""
    before, count = 0.0, 0
    for count, (_, explained) in enumerate(islice(_clusterings(colours), most), 1):
        if rule == "fixed" and explained >= EXPLAINED_VARIANCE:
            break
        if rule == "stable" and count > 1 and before >= STABLE_RATIO * explained:
            return count - 1
        before = explained
    return count


def palette(colours: NDArray, count: int) -> Floats:
    """The k-means centres of the colours: `count` of them, or as many as there are different colours."""
    colours = colours.reshape(-1, 3)
    if len(colours) > _SAMPLED_PIXELS:
        colours = colours[np.random.default_rng(0).integers(len(colours), size=_SAMPLED_PIXELS)]
    *_, (centres, _) = islice(_clusterings(colours.astype(np.float32)), count)
    return centres


def nearest_colour(pixels: Pixels, centres: Floats) -> Pixels:
    """The number of each pixel's nearest centre."""
    distances = np.hstack([-2 * centres, np.square(centres).sum(axis=1, keepdims=True)])
    result = np.zeros(pixels.shape[:2], np.uint8)
    rows = max(1, 32_768 // pixels.shape[1])  # bands that stay in the processor's cache
    for top in range(0, len(pixels), rows):
        red, green, blue = (channel.astype(np.float32) for channel in cv2.split(pixels[top : top + rows]))
        least = np.full(red.shape, np.inf, np.float32)
        for number, (r, g, b, offset) in enumerate(distances.tolist()):
            distance = cv2.scaleAdd(blue, b, cv2.addWeighted(red, r, green, g, offset))
            np.maximum(result[top : top + rows], (distance < least) * np.uint8(number), out=result[top : top + rows])
            np.minimum(least, distance, out=least)
    return result


def _clusterings(colours: Floats) -> Iterator[tuple[Floats, float]]:
    """The centres, and the share of the variance that they explain, for k = 1, 2 and so on.

    Each starts from the one before with its widest cluster halved. That takes no random numbers, so an image
    always gives the same result.
    """
    labels = np.zeros(len(colours), np.int32)
    centres = colours.mean(axis=0, keepdims=True)
    total = float(np.square(colours - centres).sum())
    while True:
        offsets = colours - centres[labels]
        spreads = np.bincount(labels, np.einsum("ij,ij->i", offsets, offsets))
        yield centres, 1 - float(spreads.sum()) / total if total else 1.0
        if spreads.max() < 1 or len(centres) == len(colours):
            return
        widest = np.flatnonzero(labels == spreads.argmax())
        axis = np.linalg.eigh(offsets[widest].T @ offsets[widest])[1][:, -1]
        labels[widest[offsets[widest] @ axis > 0]] = len(centres)
        _, found, centres = cv2.kmeans(colours, len(centres) + 1, labels, _LLOYD, 1, cv2.KMEANS_USE_INITIAL_LABELS)
        labels = np.asarray(found, np.int32).ravel()

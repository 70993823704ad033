"""From an image to its conglomerates: connected areas of one colour cluster, which stand for grains."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.grains import colours, edges
from outcrop.descriptors.grains.regions import Labels, Regions, join_alike, regions, rims
from outcrop.fitted_spaces import Grains
from outcrop.images.resize import Pixels

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_ELBOW_PIXELS, _MOSAIC_PIXELS = 20_000, 2_000_000
_JOINING, _BLANK_VARIANCE = 0.6, 4


@dataclass(frozen=True)
class Segmentation:
    labels: Labels
    """Height x width. Grains are numbered from 1; the matrix between them is 0."""
    superpixels: int
    colours: int
    """How many colour clusters the image was divided into."""


def segment(pixels: Pixels, options: Grains) -> Segmentation:
    """Segments upright RGB pixels. The same pixels always give the same result."""
    cleans = options.cleanup == "on"
    pixels = edges.crisp(pixels) if cleans else np.ascontiguousarray(pixels)
    sample = colours.thinned(pixels, _ELBOW_PIXELS)
    variance = float(sample.var(axis=(0, 1)).mean())
    if variance < _BLANK_VARIANCE:
        return Segmentation(np.zeros(pixels.shape[:2], np.int32), 0, 1)
    wanted = options.superpixels if isinstance(options.superpixels, int) else colours.dominant_colours(sample)
    # Where the mosaic only serves to count colours, a coarse one does as well.
    detail = _MOSAIC_PIXELS if options.cluster == "mosaic" else max(_ELBOW_PIXELS, 20 * wanted)
    pieces, tiles = colours.mosaic(colours.thinned(pixels, detail), wanted)
    if options.cluster == "mosaic":
        painted = np.rint(tiles).astype(np.uint8)[pieces]
        pixels = np.asarray(cv2.resize(painted, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST), np.uint8)
    centres = colours.palette(pixels, max(2, colours.elbow(tiles, options.elbow, options.colours)))
    classes = colours.nearest_colour(pixels, centres)
    if not cleans:
        return Segmentation(_conglomerates(classes, pixels, 255), len(tiles), len(centres))
    step = edges.clear_step(classes, pixels)
    classes = edges.without_false_edges(classes, centres, pixels, step)
    # Pieces are alike if they differ little beside both the image's contrast and its noise.
    labels = _grains(_conglomerates(classes, pixels, step), pixels, _JOINING * min(variance, step**2))
    return Segmentation(labels, len(tiles), int(classes.max()) + 1)


def outlines(labels: Labels) -> NDArray[np.bool_]:
    """The morphological gradient by erosion: each grain's outermost pixels."""
    return (labels > 0) & ~_interior(labels.astype(np.float32))


def _interior(image: NDArray) -> NDArray[np.bool_]:
    """Every area of one value, eroded."""
    return np.equal(cv2.erode(image, _CROSS), cv2.dilate(image, _CROSS))


def _conglomerates(classes: Pixels, pixels: Pixels, step: float) -> Labels:
    """Numbers what the erosion leaves of each cluster, and gives the outlines back."""
    # The elbow may leave two minerals in one cluster. Where they touch, the step between them still parts them.
    even = cv2.inRange(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _CROSS), (0, 0, 0), (step, step, step))
    inside = _interior(classes) & (even > 0)
    _, cores = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)
    # OpenCV dilates no 32-bit integers. A float holds every label exactly, up to 2 ** 24.
    labels = cv2.dilate(cores.astype(np.float32), _CROSS).astype(np.int32)
    edges.fill(labels, pixels)
    return labels


def _grains(labels: Labels, pixels: Pixels, limit: float) -> Labels:
    """Joins the pieces of each grain, shares out the rims, and clears the matrix."""
    numbers, joined = join_alike(regions(labels, pixels), limit)
    grain = ~_matrix(labels, numbers, joined, limit)
    rim = rims(joined, grain)
    grain &= ~rim
    matrix = np.count_nonzero(grain) + 1  # a label for now, so that it takes its part of the rims
    final = np.where(grain, np.cumsum(grain), matrix * ~rim).astype(np.int32)
    final[0] = 0
    labels = final[numbers].take(labels)
    edges.fill(labels, pixels)
    labels[labels == matrix] = 0
    return labels


def _matrix(labels: Labels, numbers: NDArray, joined: Regions, limit: float) -> NDArray[np.bool_]:
    """Which of the joined regions are matrix, cement or mount: those that reach three sides of the image.

    Where one holds most of its colour, the rest of that colour is pockets of it.
    """
    sides = np.zeros(len(joined.areas), int)
    for side in (labels[0], labels[-1], labels[:, 0], labels[:, -1]):
        sides[np.unique(numbers[side])] += 1
    sides[0] = 0
    matrix = sides >= 3
    for region in np.flatnonzero(matrix):
        alike = np.square(joined.colours - joined.colours[:, [region]]).mean(axis=0) < limit / 2
        if 2 * joined.areas[region] >= joined.areas[alike].sum():
            matrix |= alike
    matrix[0] = True
    return matrix

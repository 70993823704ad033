"""Local features in Lab: SIFT or SURF on the lightness, with the mean a and b around the same place."""

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.version import Arrays
from outcrop.descriptors.words.prepare import scaled
from outcrop.descriptors.words.pyramid import grid_places
from outcrop.images.resize import Pixels
from outcrop.vectors import Floats, unit

DENSE_SIDE, KEYPOINT_SIDE = 256, 384
MAX_KEYPOINTS = 1000
STEPS = 200
"""A descriptor of length 1 is kept as bytes, in this many steps to a unit."""
_CELL, _DIRECTIONS = 4, 8
_FLAT = 1.5  # a patch with less gradient than this is noise, and is not stretched to full length
_COLOUR_WINDOW, _COLOUR_STEPS = 15, 2


def describe(pixels: Pixels, features: str) -> Arrays:
    """`descriptors` (int8, n x length) and `places` (n x 2: x and y in 256ths of the image). n may be 0."""
    side = DENSE_SIDE if features == "dense-sift" else KEYPOINT_SIDE
    lab = cv2.cvtColor(scaled(pixels, side, 2 * _CELL), cv2.COLOR_RGB2Lab)
    descriptors, places = _FEATURES[features](np.asarray(cv2.extractChannel(lab, 0), np.uint8))
    columns, rows = ((places + 0.5) / 256 * lab.shape[1::-1]).astype(int).T
    chroma = cv2.blur(lab, (_COLOUR_WINDOW, _COLOUR_WINDOW))[rows, columns, 1:] - np.float32(128)
    values = np.hstack([descriptors * STEPS, chroma * _COLOUR_STEPS])
    return {"descriptors": np.clip(np.rint(values), -127, 127).astype(np.int8), "places": places}


def _dense_sift(lightness: Pixels) -> tuple[Floats, Pixels]:
    """Upright SIFT on patches of 16 and of 32 px, 8 px apart."""
    image = lightness.astype(np.float32)
    grids = [_patches(cv2.GaussianBlur(image, (0, 0), 0.6))[::2, ::2]]
    if min(image.shape) >= 8 * _CELL:
        grids.append(_patches(cv2.pyrDown(image)))
    histograms = np.concatenate([grid.reshape(-1, 16 * _DIRECTIONS) for grid in grids])
    return _root(histograms, 16 * _FLAT), np.concatenate([grid_places(*grid.shape[:2]) for grid in grids])


def _patches(image: NDArray) -> Floats:
    """Rows x columns x the histograms of 4 x 4 cells. Patches overlap, so each cell's is made only once."""
    across, down = (cv2.Sobel(image, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength, angle = cv2.cartToPolar(across, down)
    angle *= _DIRECTIONS / (2 * np.pi)
    tent = np.array([1, 3, 5, 7, 7, 5, 3, 1], np.float32) / 32
    planes = []
    for direction in range(_DIRECTIONS):
        apart = np.abs(angle - direction)
        share = np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0)
        planes.append(cv2.sepFilter2D(strength * share, -1, tent, tent)[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL])
    return np.lib.stride_tricks.sliding_window_view(np.stack(planes, axis=-1), (4, 4), (0, 1))


def _sift(lightness: Pixels) -> tuple[Floats, Pixels]:
    points, descriptors = cv2.SIFT.create(MAX_KEYPOINTS).detectAndCompute(lightness, None)
    if not points:
        return np.empty((0, 128), np.float32), np.empty((0, 2), np.uint8)
    # Ties can exceed the limit.
    return _root(descriptors[:MAX_KEYPOINTS], 1), _places(np.array([p.pt for p in points[:MAX_KEYPOINTS]]), lightness)


def _surf(lightness: Pixels) -> tuple[Floats, Pixels]:
    from mahotas.features.surf import surf

    found = surf(lightness, max_points=MAX_KEYPOINTS)  # rows of y, x, four more values, the descriptor
    return unit(np.nan_to_num(found[:, 6:])), _places(found[:, 1::-1], lightness)


def _root(histograms: NDArray, least: float) -> Floats:
    """RootSIFT: distances between roots of histograms are less swayed by one strong edge."""
    return np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), least))


def _places(points: NDArray, image: Pixels) -> Pixels:
    return np.clip(points / image.shape[::-1] * 256, 0, 255).astype(np.uint8)


_FEATURES = {"dense-sift": _dense_sift, "sift": _sift, "surf": _surf}

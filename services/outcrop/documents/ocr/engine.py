"""Find lines of text in a picture (DB, Liao et al. 2020) and read them (CTC)."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.documents.ocr.models import DETECTOR, RECOGNISER, session

Pixels = NDArray[np.uint8]
Quad = NDArray[np.float32]
"""The 4 x 2 corners of a line, clockwise from the one where reading starts."""

_HEIGHT = 48
_MAX_WIDTH = 3200
_TILE = 1536
_OVERLAP = 96
_MARGIN = 16
# The mean and the deviation of blue, green and red that each model was trained with.
_LEVELS = {
    DETECTOR: np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None] * 255,
    RECOGNISER: np.full((2, 3, 1, 1), 127.5, np.float32),
}


def detect(pixels: Pixels, scale: float) -> list[Quad]:
    """Return the outline of each line, looking at `pixels` resized by `scale`."""
    inner_height, inner_width = (max(16, round(side * scale / 32) * 32) for side in pixels.shape[:2])
    # Figures are cropped tightly, and the model misses text that touches the edge.
    small = shrink(pixels, inner_width, inner_height)
    margins = _MARGIN, _MARGIN + inner_height % 32, _MARGIN, _MARGIN + inner_width % 32
    small = np.asarray(cv2.copyMakeBorder(small, *margins, cv2.BORDER_CONSTANT, value=_ground(small)), np.uint8)
    height, width = small.shape[:2]
    chance = np.zeros((height, width), np.float32)
    for top in range(0, max(1, height - _OVERLAP), _TILE - _OVERLAP):
        for left in range(0, max(1, width - _OVERLAP), _TILE - _OVERLAP):
            tile = np.s_[top : top + _TILE, left : left + _TILE]
            chance[tile] = np.maximum(chance[tile], _run(DETECTOR, small[tile])[0])

    stretch = np.array([pixels.shape[1] / inner_width, pixels.shape[0] / inner_height], np.float32)
    quads = []
    for contour in cv2.findContours((chance > 0.2).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        if w * h < 16 or chance[y : y + h, x : x + w].max() < 0.45:
            continue
        centre, (length, thickness), angle = cv2.minAreaRect(contour)
        if length < thickness:
            length, thickness, angle = thickness, length, angle + 90
        # Upright text runs left to right, and text on its side mostly runs upwards.
        angle = (angle + 100) % 180 - 100
        if length < 1.5 * thickness or abs(angle) < 1.5:
            centre, length, thickness, angle = (x + (w - 1) / 2, y + (h - 1) / 2), w - 1, h - 1, 0
        # The model marks a line's core, shrunk by a margin that follows from its area and perimeter.
        length, thickness = length + 1, thickness + 1
        margin = 0.75 * length * thickness / (length + thickness)
        along = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
        u, v = along * (length / 2 + margin), along[::-1] * (-1, 1) * (thickness / 2 + margin)
        corners = np.add(centre, 0.5 - _MARGIN) + np.array([-u - v, u - v, u + v, v - u])
        quads.append((corners * stretch).astype(np.float32))
    return quads


def sides(quad: Quad) -> tuple[float, float]:
    """Return a line's length and thickness."""
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def cut_out(pixels: Pixels, quad: Quad) -> Pixels:
    """Return the line inside `quad`, laid level."""
    width, height = (max(1, round(side)) for side in sides(quad))
    transform = cv2.getAffineTransform(quad[:3], np.array([[0, 0], [width, 0], [width, height]], np.float32))
    return np.asarray(cv2.warpAffine(pixels, transform, (width, height), borderMode=cv2.BORDER_REPLICATE), np.uint8)


def recognise(line: Pixels, squeeze: float = 1) -> tuple[str, float]:
    """Read a grey or RGB picture of one level line. Return its text and a confidence from 0 to 1.

    The time is proportional to the width, which `squeeze` multiplies. Condensed type then loses letters.
    """
    width = min(_MAX_WIDTH, max(16, round(line.shape[1] * _HEIGHT / line.shape[0] * squeeze / 8) * 8))
    chances = _run(RECOGNISER, shrink(line, width, _HEIGHT))
    best = chances.argmax(axis=1)
    kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    if not len(kept):
        return "", 0.0
    alphabet = _alphabet()
    return "".join(alphabet[index] for index in best[kept]).strip(), float(chances[kept, best[kept]].mean())


def shrink(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing. Halving is several times as fast as area averaging by any other factor."""
    while pixels.shape[0] >= 2 * height and pixels.shape[1] >= 2 * width:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)


def _ground(pixels: Pixels) -> list[float]:
    return np.median(pixels[::8, ::8], axis=(0, 1)).tolist()


def _run(model: str, pixels: Pixels) -> NDArray[np.float32]:
    planes = np.stack([pixels] * 3) if pixels.ndim == 2 else pixels.transpose(2, 0, 1)[::-1]
    mean, deviation = _LEVELS[model]
    batch = (planes[None].astype(np.float32, order="C") - mean) / deviation
    network = session(model)
    return network.run(None, {network.get_inputs()[0].name: batch})[0][0]


@cache
def _alphabet() -> list[str]:
    """The first class is CTC's blank and the last is the space."""
    return ["", *session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].rstrip("\n").split("\n"), " "]

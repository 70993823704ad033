"""Part a scanned page into lines of text and other ink, without reading it."""

import math
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.documents.layout.rect import Matrix, Rect, scaling, turning
from outcrop.documents.layout.sheet import Mask, Sheet, dilated, edges, moved, opened
from outcrop.documents.layout.text import Line
from outcrop.documents.ocr.engine import Pixels, recognise

DENSITY = 2
"""Pixels a unit: 144 dpi parts the letters of footnotes, and is enough to read captions."""

Boxes = NDArray[np.int32]
"""Rows of x, y, width and height, in pixels."""

_LETTER = (2.5 * DENSITY, 24 * DENSITY)
"""The least and the greatest height of a letter."""
_MAX_SKEW = 5


def scanned_sheet(grey: Pixels, layer: list[Line], turns: int = 0, *, ocr: bool, straighten: bool = True) -> Sheet:
    """Analyse a page that has `DENSITY` pixels a unit.

    `layer` holds the lines that a text layer already gives, and `turns` says how they lie. With `ocr`, the
    other lines can be read when they are needed.
    """
    height, width = grey.shape[0] / DENSITY, grey.shape[1] / DENSITY
    grey = _whitened(grey)
    marks = _marks(grey)
    to_sheet: Matrix = np.eye(3)
    if straighten:
        if len(layer) < 5:
            turns = _find_turns(grey, marks, ocr)
        if turns:
            grey = np.ascontiguousarray(np.rot90(grey, turns))
            marks = _marks(grey)
        to_sheet = turning(turns, width, height)
        if abs(angle := _skew(_letters(marks))) > 0.15:
            level = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), angle, 1)
            grey = np.asarray(cv2.warpAffine(grey, level, grey.shape[::-1], borderValue=(255,)), np.uint8)
            marks = _marks(grey)
            to_sheet = np.vstack([level / (1, 1, DENSITY), (0, 0, 1)]) @ to_sheet

    lines = moved(layer, to_sheet, turns)
    small = np.asarray(cv2.resize(grey, None, fx=1 / DENSITY, fy=1 / DENSITY, interpolation=cv2.INTER_AREA), np.uint8)
    known, lettered = np.zeros(small.shape, np.uint8), np.zeros(small.shape, np.uint8)
    for line in lines:
        known[line.box.cells] = 1
    tone, bands = _tone(small)
    for band in bands:
        lettered[band.grown(-2).cells] = 1
    reader = partial(_read, grey) if ocr else None
    for box, size in _find_lines(_letters(marks), grey.shape):
        if tone[box.cells].mean() < 0.5:
            # Punctuation, too small to count as letters, lies at the ends.
            lettered[box.grown(2)._replace(x0=box.x0 - size / 2, x1=box.x1 + size / 2).cells] = 1
            if known[box.cells].mean() < 0.3:
                lines.append(Line(box, "", size, reader=reader))

    # Rules pass close to letters, and must stay whole.
    ink = edges(small, 40) & (1 - lettered) | dilated(_rules(grey), 3, 3) | tone
    return Sheet(lines, ink, tone, np.linalg.inv(to_sheet @ scaling(width, height)), turns)


def _whitened(grey: Pixels) -> Pixels:
    """Make yellowed or grey paper white."""
    paper = float(np.percentile(grey[::8, ::8], 85))
    return grey if paper > 250 or paper < 150 else np.asarray(cv2.convertScaleAbs(grey, alpha=255 / paper), np.uint8)


def _dark(grey: Pixels) -> Mask:
    return (grey < 170).view(np.uint8)


def _marks(grey: Pixels) -> Boxes:
    return np.asarray(cv2.connectedComponentsWithStats(_dark(grey))[2][1:, :4], np.int32)


def _letters(marks: Boxes) -> Boxes:
    """Keep the marks that may be letters, or a few letters that touch."""
    width, height = marks[:, 2], marks[:, 3]
    return marks[(height >= _LETTER[0]) & (height <= _LETTER[1]) & (width <= 6 * height)]


def _rules(grey: Pixels) -> Mask:
    thin = (cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > 45).view(np.uint8)
    length = 25 * DENSITY + 1
    rules = opened(thin, length, 1) | opened(thin, 1, length)
    return np.ascontiguousarray(dilated(rules, DENSITY, DENSITY)[1::DENSITY, 1::DENSITY])


def _tone(small: Pixels) -> tuple[Mask, list[Rect]]:
    """Mark photographs and colour fields: areas without paper that are more than a few flat shades.

    Also return the dark bands, such as head a table, whose white lettering is not found as letters.
    """
    filled = opened((small < 232).view(np.uint8), 17, 11)
    bands = []
    for contour in cv2.findContours(filled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        part = np.s_[y : y + height, x : x + width]
        if not filled[part].any():
            continue
        ground = cv2.medianBlur(np.ascontiguousarray(small[part]), 5)
        shades = cv2.morphologyEx(ground, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))[filled[part] > 0]
        if np.sort(np.bincount(shades // 6))[-3:].sum() > 0.8 * len(shades) or height < 17:
            if height < 50 and width > 4 * height and np.median(shades) < 170:
                bands.append(Rect(x, y, x + width, y + height))
            filled[part] = 0
    return filled, bands


def _find_lines(letters: Boxes, shape: tuple[int, ...]) -> list[tuple[Rect, float]]:
    """Chain letters into lines. Return each line's box and type size, in units."""
    if not len(letters):
        return []
    x, y, width, height = letters.T
    middle = y + height // 2
    # Only the middle band of each letter is widened, so that descenders do not tie two lines together.
    reach = np.maximum(0.75 * height, min(float(np.median(height)), 6 * DENSITY)).astype(np.int32)
    bands = np.stack([middle - height // 4, middle + height // 4 + 1, np.maximum(0, x - reach), x + width + reach], 1)
    canvas = np.zeros(shape, np.uint8)
    for top, bottom, left, right in bands.tolist():
        canvas[top:bottom, left:right] = 1
    chain = cv2.connectedComponents(canvas)[1][middle, x]
    order = np.argsort(chain, kind="stable")
    lines = []
    for members in np.split(letters[order], np.flatnonzero(np.diff(chain[order])) + 1):
        left, top = members[:, :2].min(axis=0).tolist()
        right, bottom = (members[:, :2] + members[:, 2:]).max(axis=0).tolist()
        tallest = int(np.sort(members[:, 3])[len(members) * 9 // 10])
        # Alone, a mark is a letter only if it is shaped like a digit; in a row, only if the row is straight.
        if len(members) == 1 and (tallest > 12 * DENSITY or 0.85 < (right - left) / tallest < 1.2):
            continue
        if bottom - top <= (4.5 if right - left > 15 * tallest else 2.4) * tallest:
            box = Rect(left / DENSITY, top / DENSITY, right / DENSITY, bottom / DENSITY)
            lines.append((box, 1.45 * tallest / DENSITY))
    return lines


def _skew(letters: Boxes) -> float:
    """Return the angle, in degrees, at which the feet of the letters line up best."""
    if len(letters) < 60:
        return 0.0
    x, foot = letters[:, 0] + letters[:, 2] / 2, letters[:, 1] + letters[:, 3]

    def sharpness(angle: float) -> float:
        rows = foot - x * math.tan(math.radians(angle))
        counts = np.convolve(np.bincount(np.rint(rows - rows.min()).astype(np.intp)), (1, 2, 1))
        return float(counts @ counts)

    best = max(np.arange(-_MAX_SKEW, _MAX_SKEW + 0.05, 0.1).tolist(), key=sharpness)
    return best if sharpness(best) > 1.1 * sharpness(0) else 0.0


def _find_turns(grey: Pixels, marks: Boxes, ocr: bool) -> int:
    """Find which way the text runs, from how letters join, and which way up it is, by reading a little."""
    dark = _dark(grey)
    # The narrowest gaps on a page are those between the letters of a word, even in a table of numbers.
    across, down = (len(marks) + 1 - cv2.connectedComponents(dilated(dark, *size))[0] for size in ((4, 1), (1, 4)))
    lines, turns = _long_lines(marks, grey.shape), 0
    if down > across:
        x, y, width, height = marks.T
        sideways = _long_lines(np.stack([grey.shape[0] - y - height, x, height, width], axis=1), grey.shape[::-1])
        if sum(box.width for box in sideways) > (down < 3 * across) * sum(box.width for box in lines) + 200:
            lines, turns = sideways, 3
    votes = 0.0
    for box in sorted(lines, key=lambda box: -box.width)[:3] if ocr else []:
        start = _crop(np.rot90(grey, turns), box._replace(x1=box.x0 + 6 * box.height))
        if (upright := recognise(start)[1]) > 0.95:
            return turns
        votes += recognise(np.ascontiguousarray(start[::-1, ::-1]))[1] - upright
    return (turns + 2) % 4 if votes > 0.3 else turns


def _long_lines(marks: Boxes, shape: tuple[int, ...]) -> list[Rect]:
    return [box for box, size in _find_lines(_letters(marks), shape) if box.width > 8 * size]


def _crop(grey: Pixels, box: Rect) -> Pixels:
    padded = box.grown(0.2 * box.height)._replace(x1=box.x1 + 0.6 * box.height)
    return np.ascontiguousarray(grey[Rect(*(DENSITY * side for side in padded)).cells])


def _read(grey: Pixels, box: Rect) -> str:
    text, confidence = recognise(_crop(grey, box))
    return text if confidence > 0.5 else ""

"""Read a figure's lettering, and the caption that is burnt into it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from outcrop.documents.captions import may_open_caption
from outcrop.documents.figure import Box, FoundFigure
from outcrop.documents.layout.rect import UNIT, Rect, scaling, turning
from outcrop.documents.layout.sheet import moved
from outcrop.documents.layout.text import Line, find_blocks, whole_caption
from outcrop.documents.ocr.engine import Pixels, Quad, cut_out, detect, recognise, sides
from outcrop.documents.ocr.gate import may_hold_text

_SURE = 0.75
_SQUEEZE = 0.8
_SHORTEST = 1.7
"""Lines under this many times as long as high are tick marks and panel letters, which nobody searches for."""
_BUDGET = 3000
"""The summed length, in line heights, that is read of one picture: about 7,000 letters."""
_SEEN_PIXELS = (500_000, 3_000_000)
"""The least and the most of a picture's pixels that the detector looks at; between them, a third."""
_STRIP_PIXELS = 10_000_000


@dataclass(frozen=True)
class TextLine:
    """A line of text, and its box as fractions of the picture."""

    text: str
    box: Box


def read_text(pixels: Pixels) -> list[TextLine]:
    """Return the lines of text in an RGB picture, at any angle, from top to bottom."""
    to_fractions = scaling(1 / pixels.shape[1], 1 / pixels.shape[0])
    lines = _find_lines(pixels, (), shortest=0)
    return [TextLine(line.text, line.box.mapped(to_fractions) & UNIT) for line in lines if line.text]


def add_text(figure: FoundFigure, known: Sequence[Rect] = ()) -> None:
    """Add what OCR reads to a figure's text, and fill its label and caption if it has none and one is burnt in.

    `known` holds the boxes, in pixels, of lines that the figure's text already has.
    """
    if not may_hold_text(figure.pixels):
        return
    lines = _find_lines(figure.pixels, known, _SHORTEST)
    if not figure.caption:
        figure.label, figure.caption = _burnt_in_caption(lines, figure.pixels)
    figure.text = "\n".join(filter(None, [figure.text, *(line.text for line in lines)]))


def _find_lines(pixels: Pixels, known: Sequence[Rect], shortest: float) -> list[Line]:
    """Return all lines. The long ones are read, the largest type first; the others can be read on demand."""
    lines, budget = [], float(_BUDGET)
    for quad in sorted(detect(pixels, _scale(*pixels.shape[:2])), key=lambda quad: -sides(quad)[1]):
        length, thickness = sides(quad)
        # The outline has a margin, which would make neighbouring lines overlap.
        box = Rect(*quad.min(axis=0).tolist(), *quad.max(axis=0).tolist()).grown(-0.1 * thickness)
        if any(box.share_in(other) > 0.4 for other in known):
            continue
        line = Line(box, "", 0.8 * thickness)
        line.reader = partial(_read, pixels, quad, line)
        if length >= shortest * thickness and budget > 0:
            budget -= length / thickness
            line.read()
        lines.append(line)
    return sorted(lines, key=lambda line: (line.box.y0, line.box.x0))


def _scale(height: int, width: int) -> float:
    area = height * width
    scale = math.sqrt(min(max(area / 3, _SEEN_PIXELS[0]), _SEEN_PIXELS[1]) / area)
    # A well log is many pages long, and its lettering is sized for its width.
    strip = min(400 / min(height, width), math.sqrt(_STRIP_PIXELS / area))
    return min(max(scale, strip), 1.0)


def _read(pixels: Pixels, quad: Quad, line: Line, _: Rect) -> str:
    """Read a line, and note which way it runs."""
    crop = cut_out(pixels, quad)
    text, confidence = recognise(crop, _SQUEEZE)
    across, down = np.abs(quad[1] - quad[0])
    line.turns = 3 if down > across else 0
    if line.turns and confidence < 0.9:
        flipped = recognise(np.ascontiguousarray(crop[::-1, ::-1]), _SQUEEZE)
        if flipped[1] > confidence:
            (text, confidence), line.turns = flipped, 1
    # Symbols and hatching come out as stray strokes and ideographs.
    is_noise = not any(char.isalnum() and ord(char) < 0x2000 for char in text) and len(text) < 3
    return text if confidence >= _SURE and not is_noise else ""


def _burnt_in_caption(lines: list[Line], pixels: Pixels) -> tuple[str, str]:
    for turns in sorted({line.turns for line in lines if may_open_caption(line.text)}):
        blocks = find_blocks(moved(lines, turning(turns, pixels.shape[1], pixels.shape[0]), turns))
        if captions := [block for block in blocks if block.label]:
            # Other figures may be named on a map, but without a title and in smaller type.
            caption = max(captions, key=lambda block: (block.has_title, block.lines[0].size))
            return caption.label, whole_caption(caption, blocks)
    return "", ""

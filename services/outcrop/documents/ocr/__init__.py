"""Read the text in pictures."""

import math
from dataclasses import dataclass

import numpy as np

from outcrop.documents.captions import parse_label
from outcrop.documents.figure import Box, FoundFigure
from outcrop.documents.ocr.engine import Pixels, Quad, cut_out, detect, recognise, sides
from outcrop.documents.ocr.gate import may_hold_text
from outcrop.documents.ocr.models import fetch_models

__all__ = ["TextLine", "add_text", "fetch_models", "may_hold_text", "read_text"]


@dataclass(frozen=True)
class TextLine:
    """A line of text, and its box as fractions of the picture."""

    text: str
    box: Box


def read_text(pixels: Pixels) -> list[TextLine]:
    """Return the lines of text in an RGB picture, from top to bottom."""
    height, width = pixels.shape[:2]
    lines = []
    for quad in detect(pixels, min(1, math.sqrt(800_000 / (height * width)))):
        text, confidence = recognise(cut_out(pixels, quad))
        if confidence > 0.7:
            x0, y0, x1, y1 = (
                (np.r_[quad.min(axis=0), quad.max(axis=0)] / (width, height, width, height)).clip(0, 1).tolist()
            )
            lines.append(TextLine(text, (x0, y0, x1, y1)))
    return sorted(lines, key=lambda line: line.box[1])


def add_text(figure: FoundFigure) -> None:
    """Fill a figure's text by OCR, and its caption if it has none and one is burnt in."""
    if may_hold_text(figure.pixels):
        lines = read_text(figure.pixels)
        figure.text = "\n".join(line.text for line in lines)
        for line in lines:
            if not figure.caption and (label := parse_label(line.text)):
                figure.label, figure.caption = label, line.text

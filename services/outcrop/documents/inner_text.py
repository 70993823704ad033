"""OCR for a picture that may have been decoded smaller than it is."""

from collections.abc import Callable
from dataclasses import replace

from outcrop.documents.figure import FoundFigure
from outcrop.images.resize import Pixels

_READABLE_SIDE = 2400
"""The short side at which the small print of a page can be read: A4 at about 300 dots an inch."""


def add_inner_text(figure: FoundFigure, enlarge: Callable[[int], Pixels]) -> None:
    """Give `figure` the text that it shows. `enlarge` decodes it to a short side, only if it may hold text."""
    from outcrop.documents import ocr

    if not ocr.may_hold_text(figure.pixels):
        return
    readable = figure
    if figure.full_size and min(figure.pixels.shape[:2]) < min(_READABLE_SIDE, *figure.full_size):
        readable = replace(figure, pixels=enlarge(_READABLE_SIDE))
    ocr.add_text(readable)
    figure.text, figure.label, figure.caption = readable.text, readable.label, readable.caption

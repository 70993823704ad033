"""What a document's reader finds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 as fractions of the page as displayed, from its top left corner."""


@dataclass
class FoundFigure:
    """One figure of a document."""

    pixels: NDArray[np.uint8]
    """Height x width x RGB, upright."""
    page: int | None = None
    """From 1: the page, slide or TIFF frame. None where the format has no pages."""
    box: Box | None = None
    label: str = ""
    """As the document writes it: "Figure 4-1"."""
    caption: str = ""
    """The whole caption, with its label."""
    text: str = ""
    """The text inside the figure."""
    encoded: bytes | None = None
    """The picture's own file, where the document holds one that shows just what `pixels` does."""
    is_source: bool = False
    """The document is an image file, and this figure is all of it, or its frame `page`."""
    full_size: tuple[int, int] | None = None
    """The upright width and height of the picture, where `pixels` was decoded smaller."""


@dataclass(frozen=True)
class Skipped:
    """Something that may be a figure and could not be read. Users are told."""

    message: str

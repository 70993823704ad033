"""What every format's reader gives: an image's stored samples, band by band, and what they mean."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal

from numpy.typing import NDArray

from outcrop.documents import limits

Samples = NDArray[Any]
"""Rows x width x channels, of any numeric type."""

BAND_PIXELS = 1_000_000
"""An image is converted and reduced in bands of about this size, so that memory follows the result."""

Model = Literal["grey", "rgb", "cmyk"]
COLOUR_CHANNELS: dict[Model, int] = {"grey": 1, "rgb": 3, "cmyk": 4}


@dataclass(frozen=True)
class Need:
    """How much of an image's detail the caller wants."""

    short_side: int | None
    max_pixels: int

    def size(self, width: int, height: int) -> tuple[int, int]:
        """The smallest size that serves, for an image of this size. An image over the limit is refused."""
        if width < 1 or height < 1:
            raise ValueError("it has no pixels")
        limits.check(width * height, limits.MAX_PIXELS, "pixels")
        short = min(width, height)
        wanted = min(self.short_side or short, short)
        size = width * wanted // short, height * wanted // short  # as the windows round it, which saves them a resize
        if size[0] * size[1] <= self.max_pixels:
            return size
        scale = sqrt(self.max_pixels / (width * height))
        columns = min(max(1, int(width * scale)), self.max_pixels)
        return columns, min(max(1, int(height * scale)), self.max_pixels // columns)

    def halvings(self, width: int, height: int, most: int) -> int:
        """How often, up to `most` times, a decoder may halve an image of this size."""
        columns, rows = self.size(width, height)
        return min(most, min(width // columns, height // rows).bit_length() - 1)


@dataclass
class Raster:
    """An opened image. A large one is decoded only as its bands are read."""

    full_size: tuple[int, int]
    """Width and height in square pixels, before orientation."""
    size: tuple[int, int]
    """Width and height of what `bands` gives: smaller, where the decoder can leave detail out."""
    bands: Callable[[], Iterator[Samples]]
    """Bands of whole rows, top first: the colour channels, then alpha. Each call starts again."""
    model: Model
    alpha: Literal["straight", "premultiplied"] | None = None
    bits: int | None = None
    """The bits of an integer sample, where they are fewer than its type holds."""
    inverted: bool = False
    """Zero is white, or in CMYK full ink."""
    nodata: float | None = None
    profile: bytes | None = None
    orientation: int = 1
    """As EXIF numbers it, 1 to 8."""


def band_rows(width: int) -> int:
    return max(1, BAND_PIXELS // width)


def split(samples: Samples) -> Iterator[Samples]:
    """The bands of an image that its decoder gives whole."""
    if samples.ndim == 2:
        samples = samples[..., None]
    rows = band_rows(samples.shape[1])
    for top in range(0, len(samples), rows):
        yield samples[top : top + rows]

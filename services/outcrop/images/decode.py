"""The one path from an image file to pixels: open, reduce to 8 bits on white, scale, convert to sRGB, turn upright."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from errno import EINVAL
from functools import partial
from importlib import import_module

import cv2
import numpy as np

from outcrop.documents.limits import MAX_DECODED_PIXELS
from outcrop.errors import Cause, InvalidArgument, OutcropError, UnreadableFile
from outcrop.images.colour import to_srgb
from outcrop.images.formats import Format, Source, identify, open_source, read_head
from outcrop.images.raster import Need, Raster, Samples
from outcrop.images.resize import Pixels, resize_bands
from outcrop.images.tone import opaque_bands

_READERS = {
    Format.JPEG: ("jpeg", "open_jpeg"),
    Format.PNG: ("vips", "open_png"),
    Format.WEBP: ("pillow", "open_webp"),
    Format.GIF: ("vips", "open_gif"),
    Format.BMP: ("pillow", "open_bmp"),
    Format.AVIF: ("pillow", "open_avif"),
    Format.JPEG2000: ("pillow", "open_jpeg2000"),
    Format.HEIC: ("heif", "open_heic"),
}
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
"""OpenCV's flip for each EXIF orientation. From 5 on, the image is transposed first."""


@dataclass(frozen=True)
class Decoded:
    pixels: Pixels
    """Height x width x 3, C-contiguous, upright, sRGB, with transparency on white."""
    full_size: tuple[int, int]
    """The upright width and height of the whole image, however small `pixels` is."""
    has_orientation: bool = False
    """The file asks for the image to be turned or mirrored."""


@dataclass(frozen=True)
class Frame:
    """One picture of an image file: a page of a TIFF, or all of any other file."""

    format: Format
    open: Callable[[Need], Raster]

    def decode(
        self, *, short_side: int | None = None, max_pixels: int = MAX_DECODED_PIXELS, orient: bool = True
    ) -> Decoded:
        """As `decode`. Without `orient`, the file's orientation is ignored."""
        if max_pixels < 1 or (short_side is not None and short_side < 1):
            raise InvalidArgument("short_side and max_pixels must be at least 1")
        need = Need(short_side, max_pixels)
        with _explained(self.format):
            raster = self.open(need)
            size = _result_size(raster, need)
            pixels: Samples = resize_bands(opaque_bands(raster), raster.size[1], *size)
            pixels = to_srgb(pixels, raster.profile)
        orientation = raster.orientation if orient and raster.orientation in range(1, 9) else 1
        width, height = raster.full_size
        if orientation >= 5:
            pixels, width, height = cv2.transpose(pixels), height, width
        if orientation in _FLIPS:
            pixels = cv2.flip(pixels, _FLIPS[orientation])
        return Decoded(np.require(pixels, requirements=["C", "W"]), (width, height), raster.orientation in range(2, 9))


def decode(
    source: Source, *, short_side: int | None = None, max_pixels: int = MAX_DECODED_PIXELS, frame: int = 0
) -> Decoded:
    """Read an image of any supported format, told by its content.

    With `short_side`, the result may be smaller than the image, down to that short side, where that is cheaper.
    It never has more than `max_pixels`, which wins over `short_side`. `frame` counts a TIFF's pages from 0.
    Raises `UnreadableFile` with the cause.
    """
    with open_frames(source) as frames:
        if not 0 <= frame < len(frames):
            raise InvalidArgument(f"the image has {len(frames)} page(s), and no page {frame + 1}")
        return frames[frame].decode(short_side=short_side, max_pixels=max_pixels)


@contextmanager
def open_frames(source: Source) -> Iterator[list[Frame]]:
    """The pictures of an image file, undecoded. An animation has one. A TIFF's lost pages are one frame that fails."""
    head = read_head(source)
    if not head:
        raise UnreadableFile(Cause.EMPTY, "the file is empty")
    name = identify(head)
    if name is None:
        raise UnreadableFile(Cause.UNSUPPORTED, f"it is not an image in one of these formats: {', '.join(Format)}")
    if name != Format.TIFF:
        module, function = _READERS[name]
        yield [Frame(name, partial(getattr(import_module(f"outcrop.images.readers.{module}"), function), source))]
        return

    from outcrop.images.readers import tiff

    with open_source(source) as file:
        with _explained(name):
            pages, complete = tiff.list_pages(file)
        frames = [Frame(name, partial(tiff.open_page, source, page)) for page in pages]
        yield frames if complete else [*frames, Frame(name, _lost_pages)]


def _lost_pages(need: Need) -> Raster:
    raise ValueError("it is cut short, and any pages from here on are lost")


def _result_size(raster: Raster, need: Need) -> tuple[int, int]:
    """What the decoder gives, unless that is too much. A small reduction would only blur: the caller scales anyway."""
    needed = need.size(*raster.full_size)
    (width, height), (full_width, full_height) = raster.size, raster.full_size
    square = abs(width * full_height - height * full_width) <= full_width + full_height
    return raster.size if square and width * height <= need.max_pixels and width < 2 * needed[0] else needed


@contextmanager
def _explained(name: Format) -> Iterator[None]:
    """Decoders raise every kind of exception at a bad file. All but the machine's own failures mean damage."""
    try:
        yield
    except (OutcropError, MemoryError, ImportError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, EINVAL):  # That is a seek to a nonsensical place.
            raise
        lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
        # libvips puts the cause on the second line.
        detail = lines[min(1, len(lines) - 1)][:200]
        raise UnreadableFile(Cause.DAMAGED, f"the {name} image is damaged: {detail}") from error

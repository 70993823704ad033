"""The formats that Pillow reads: BMP, WebP, AVIF and JPEG 2000.

Its plug-ins are called directly, because `Image.open` has a process-wide limit on pixels that is far below ours.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile

from outcrop.images.formats import Source, open_source
from outcrop.images.raster import Model, Need, Raster, Samples, band_rows, split

Opener = Callable[[BinaryIO], ImageFile.ImageFile]

_MODELS: dict[str, Model] = {"L": "grey", "LA": "grey", "I;16": "grey", "RGB": "rgb", "RGBA": "rgb", "CMYK": "cmyk"}
_CODING_STYLE = re.compile(rb"\xff\x52\x00[\x0c-\x2d].{5}(.)", re.DOTALL)
"""JPEG 2000's COD segment, up to its count of wavelet levels."""


def open_bmp(source: Source, need: Need) -> Raster:
    from PIL.BmpImagePlugin import BmpImageFile

    return _open(source, BmpImageFile)


def open_webp(source: Source, need: Need) -> Raster:
    from PIL.WebPImagePlugin import WebPImageFile

    return _open(source, WebPImageFile)


def open_avif(source: Source, need: Need) -> Raster:
    from PIL import AvifImagePlugin

    AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # Files are read in parallel already.
    return _open(source, AvifImagePlugin.AvifImageFile)


def open_jpeg2000(source: Source, need: Need) -> Raster:
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    with open_source(source) as file:
        full_size = Jpeg2KImageFile(file).size
        file.seek(0)
        head = file.read(1 << 20)
    style = _CODING_STYLE.search(head, max(0, head.find(b"\xff\x4f\xff\x51")))
    halvings = need.halvings(*full_size, most=style[1][0] if style else 0)

    def reduced(file: BinaryIO) -> ImageFile.ImageFile:
        # Pillow's own `reduce` rounds the size to nearest where the codec rounds up, and then fails to decode.
        image = Jpeg2KImageFile(file)
        image._size = size = -(-full_size[0] >> halvings), -(-full_size[1] >> halvings)
        tile = image.tile[0]
        assert isinstance(tile.args, tuple)
        image.tile = [tile._replace(extents=(0, 0, *size), args=(tile.args[0], halvings, *tile.args[2:]))]
        return image

    raster = _open(source, reduced)
    raster.full_size = full_size
    return raster


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation. Broken EXIF data is common, and no reason to refuse the picture."""
    if "exif" not in image.info and "xmp" not in image.info:
        return 1
    try:
        with warnings.catch_warnings(action="ignore"):
            orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError):
        return 1
    return orientation if isinstance(orientation, int) else 1


def _open(source: Source, opener: Opener) -> Raster:
    with open_source(source) as file:
        header = opener(file)
        orientation = orientation_of(header)
    mode = header.mode
    if mode not in _MODELS:
        mode = "L" if mode == "1" else "RGBA" if header.has_transparency_data else "RGB"

    def bands() -> Iterator[Samples]:
        with open_source(source) as file:
            image = opener(file)
            image.load()
        width, height = image.size
        rows = band_rows(width)
        for top in range(0, height, rows):
            band = image if rows >= height else image.crop((0, top, width, min(height, top + rows)))
            yield from split(np.asarray(band if band.mode == mode else band.convert(mode)))

    return Raster(
        header.size,
        header.size,
        bands,
        _MODELS[mode],
        alpha="straight" if mode.endswith("A") else None,
        profile=header.info.get("icc_profile"),
        orientation=orientation,
    )

"""JPEG, straight from libjpeg-turbo into an array, at a half, a quarter or an eighth where that serves."""

from dataclasses import replace
from math import ceil
from os import SEEK_END

import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from outcrop.documents.limits import MAX_DECODED_PIXELS
from outcrop.errors import Cause, UnreadableFile
from outcrop.images.formats import Source, open_source
from outcrop.images.raster import Model, Need, Raster
from outcrop.images.readers.pillow import orientation_of

_MODELS: dict[str, tuple[Model, str]] = {"L": ("grey", "GRAY"), "RGB": ("rgb", "RGB"), "CMYK": ("cmyk", "CMYK")}
_MAX_HELD_BYTES = 32 << 20
_END = b"\xff\xd9"
_MARGIN = 1.5
"""Decoding at a fraction aliases. Without a reduction by this much after it, CLIP's cosine falls to 0.98."""

# Pillow applies its own limit even to a header that is only read. Ours is checked by `Need`, before any decoding.
Image.MAX_IMAGE_PIXELS = None


def open_jpeg(source: Source, need: Need) -> Raster:
    with open_source(source) as file:
        try:
            header = JpegImageFile(file)
        except SyntaxError as error:
            if "cannot handle" in str(error):
                raise UnreadableFile(
                    Cause.UNSUPPORTED, "it is not an 8-bit grey, RGB or CMYK JPEG; save it as TIFF"
                ) from error
            raise
        width, height = header.size
        # The eighths in between have no SIMD code, and take longer than the whole image.
        roomy = replace(need, short_side=need.short_side and ceil(_MARGIN * need.short_side))
        shrink = 1 << roomy.halvings(width, height, most=3)
        columns, rows = -(-width // shrink), -(-height // shrink)
        if columns * rows > MAX_DECODED_PIXELS or file.seek(0, SEEK_END) > _MAX_HELD_BYTES:
            return _streamed(source, header.size, shrink)
        orientation = orientation_of(header)
        file.seek(0)
        data = file.read()
    # With an end mark supplied, a file that lacks only that decodes, and one that lacks pixels still fails.
    # A progressive file that lacks whole scans would not.
    if not data.endswith(_END) and "progressive" not in header.info:
        data += _END
    model, colourspace = _MODELS[header.mode]
    try:
        samples = simplejpeg.decode_jpeg(data, colourspace, min_width=columns, min_height=rows, min_factor=shrink)
    except ValueError as error:
        if "premature end" in str(error).lower():
            raise ValueError("it is cut short") from error
        # This interface refuses unusual chroma subsampling, and the stray bytes that cameras and scanners leave.
        return _streamed(source, header.size, shrink)
    return Raster(
        header.size,
        (samples.shape[1], samples.shape[0]),
        lambda: iter([samples]),
        model,
        inverted=model == "cmyk",  # As Photoshop writes it, and so everything else.
        profile=header.info.get("icc_profile"),
        orientation=orientation,
    )


def _streamed(source: Source, full_size: tuple[int, int], shrink: int) -> Raster:
    from outcrop.images.readers.vips import open_with

    return replace(open_with("jpegload", source, shrink=shrink, unlimited=True), full_size=full_size)

"""JPEG, straight from libjpeg-turbo into an array, at a half, a quarter or an eighth where that serves."""

from collections.abc import Iterator
from dataclasses import replace

import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from outcrop.documents.limits import MAX_DECODED_PIXELS
from outcrop.images.formats import Source, open_source
from outcrop.images.raster import Model, Need, Raster, Samples, split
from outcrop.images.readers.pillow import orientation_of

_MODELS: dict[str, tuple[Model, str]] = {"L": ("grey", "GRAY"), "RGB": ("rgb", "RGB"), "CMYK": ("cmyk", "CMYK")}
_END = b"\xff\xd9"


def open_jpeg(source: Source, need: Need) -> Raster:
    with open_source(source) as file:
        header = JpegImageFile(file)
        width, height = header.size
        # The eighths in between have no SIMD code, and take longer than the whole image.
        shrink = 1 << need.halvings(width, height, most=3)
        size = -(-width // shrink), -(-height // shrink)
        if size[0] * size[1] > MAX_DECODED_PIXELS:
            return _streamed(source, header.size, shrink)
        orientation = orientation_of(header)
        file.seek(0)
        data = file.read()
    try:
        size = simplejpeg.decode_jpeg_header(data, size[1], size[0], min_factor=shrink, strict=False)[1::-1]
    except (ValueError, KeyError):  # Its interface knows only the usual kinds of chroma subsampling.
        return _streamed(source, header.size, shrink)
    model, colourspace = _MODELS[header.mode]

    def bands() -> Iterator[Samples]:
        return split(_decode(data, colourspace, size, shrink))

    return Raster(
        header.size,
        size,
        bands,
        model,
        inverted=model == "cmyk",  # As Photoshop writes it, and so everything else.
        profile=header.info.get("icc_profile"),
        orientation=orientation,
    )


def _decode(data: bytes, colourspace: str, size: tuple[int, int], shrink: int) -> Samples:
    options = {"min_width": size[0], "min_height": size[1], "min_factor": shrink}
    try:
        # With an end mark supplied, a file that lacks only that decodes, and one that lacks pixels still fails.
        return simplejpeg.decode_jpeg(data if data.endswith(_END) else data + _END, colourspace, **options)
    except ValueError as error:
        if "premature end" in str(error).lower() or not _has_end(data):
            raise ValueError("it is cut short") from error
    # Cameras and scanners leave stray bytes and odd markers, which the library warns of and every viewer passes.
    return simplejpeg.decode_jpeg(data, colourspace, strict=False, **options)


def _has_end(data: bytes) -> bool:
    """Whether the last scan is closed. Neither mark can occur inside a scan's data."""
    return data.rfind(_END) > data.rfind(b"\xff\xda")


def _streamed(source: Source, full_size: tuple[int, int], shrink: int) -> Raster:
    from outcrop.images.readers.vips import open_with

    return replace(open_with("jpegload", source, shrink=shrink, unlimited=True), full_size=full_size)

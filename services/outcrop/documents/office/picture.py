"""A placed picture's pixels, cropped, mirrored and turned as the page shows them."""

import re
from math import atan2, degrees

import numpy as np
from PIL import Image

from outcrop.documents.figure import Box, FoundFigure
from outcrop.documents.office.drawing import Shape
from outcrop.errors import Cause, UnreadableFile
from outcrop.images.decode import decode, open_frames
from outcrop.images.formats import Format
from outcrop.images.resize import Pixels

_METAFILE = re.compile(rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0\0[\x01\x03]|\x01\0\0\0.{36} EMF", re.DOTALL)
_METAFILE_DPI = 300
_METAFILE_MAX_SIDE = 3000
_PLAYFUL_DEGREES = 10
"""A smaller tilt is decoration, and undoing it keeps white corners out of the figure."""


def is_metafile(data: bytes) -> bool:
    """Whether this is an EMF or a WMF: a recording of Windows drawing calls."""
    return bool(_METAFILE.match(data))


def show(shape: Shape, data: bytes, short_side: int | None = None) -> FoundFigure:
    """The figure that `shape` makes of the picture file `data`. It is reduced only where `data` can stand for it."""
    mirrored, turn = _orientation(shape)
    untouched = not mirrored and not turn and max(shape.crop) < 0.002
    figure = FoundFigure(np.empty(0, np.uint8), shape.page, shape.box)
    if is_metafile(data):
        pixels = _render_metafile(data, shape)
    else:
        # Office ignores EXIF orientation: on inserting a photograph it turns the shape instead.
        with open_frames(data) as frames:
            as_stored = untouched and frames[0].format in (Format.JPEG, Format.PNG)
            decoded = frames[0].decode(short_side=short_side if as_stored else None, orient=False)
            if as_stored and decoded.has_orientation:
                as_stored, decoded = False, frames[0].decode(orient=False)
        pixels = decoded.pixels
        if as_stored:
            figure.encoded = data
            figure.full_size = None if decoded.full_size == pixels.shape[1::-1] else decoded.full_size
    figure.pixels = pixels if untouched else _turn(_crop(pixels, shape.crop), mirrored, turn)
    return figure


def _orientation(shape: Shape) -> tuple[bool, float]:
    """Whether the picture is mirrored left to right, and by how many degrees it is then turned clockwise."""
    (a, b), (c, d) = shape.place[:2, :2]
    mirrored = bool(a * d - b * c < 0)
    turn = degrees(atan2(-c, -a) if mirrored else atan2(c, a))
    square = round(turn / 90) * 90
    return mirrored, (square if abs(turn - square) < _PLAYFUL_DEGREES else turn) % 360


def _crop(pixels: Pixels, crop: Box) -> Pixels:
    height, width = pixels.shape[:2]
    left, top, right, bottom = (min(1.0, max(0.0, side)) for side in crop)  # A negative crop only adds a margin.
    kept = pixels[round(top * height) : round((1 - bottom) * height), round(left * width) : round((1 - right) * width)]
    return kept if kept.size else pixels


def _turn(pixels: Pixels, mirrored: bool, turn: float) -> Pixels:
    if mirrored:
        pixels = pixels[:, ::-1]
    if turn % 90 == 0:
        return np.ascontiguousarray(np.rot90(pixels, -int(turn // 90)))
    return np.array(Image.fromarray(pixels).rotate(-turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))


def _render_metafile(data: bytes, shape: Shape) -> Pixels:
    try:
        from metafile_render import MetafileError, render_metafile
    except ImportError as error:  # It has no wheel for some platforms.
        raise UnreadableFile(Cause.UNSUPPORTED, "EMF and WMF need the package metafile-render") from error

    left, top, right, bottom = shape.crop
    width, height = shape.size[0] / max(0.05, 1 - left - right), shape.size[1] / max(0.05, 1 - top - bottom)
    size = None
    if min(width, height) > 0:
        scale = min(_METAFILE_DPI / 72, _METAFILE_MAX_SIDE / max(width, height))
        size = max(1, round(width * scale)), max(1, round(height * scale))
    try:
        pixels = decode(render_metafile(data, size_hint=size, backend="replay").data).pixels
    except MetafileError as error:
        raise UnreadableFile(Cause.DAMAGED, f"the EMF or WMF drawing cannot be rendered: {error}") from error
    if pixels.min() == pixels.max():
        raise UnreadableFile(Cause.UNSUPPORTED, "the EMF or WMF drawing renders blank")
    return pixels

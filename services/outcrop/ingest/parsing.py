"""The sandbox's job: reads a document, and does all the work on its figures that needs their full pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.v1.resources_pb2 import Figure

MAX_CAPTION_CHARACTERS = 5_000
MAX_TEXT_CHARACTERS = 20_000
_LEAST_SHORT_SIDE = 448  # for thumbnails and keypoints, however little the spaces need


@dataclass
class Parsed:
    figure: bytes
    """A serialised Figure: place, caption, text and size."""
    pixels: NDArray[np.uint8]
    """At about the size that embedding needs."""
    picture: bytes = b""
    """The picture's file. Empty when that is the document itself."""
    thumbnail: bytes = b""
    signature: bytes = b""
    keypoints: bytes = b""


def parse(
    path: Path, short_side: int | None, *, ocr: bool, pictures: bool, for_store: bool
) -> Iterator[Parsed | Skipped]:
    from outcrop.documents.read import read_figures
    from outcrop.images.encode import encode, thumbnail
    from outcrop.pictures.decoding import browser_type, for_browsers
    from outcrop.pictures.keypoints import find_keypoints
    from outcrop.pictures.signature import signature

    short_side = short_side and max(short_side, _LEAST_SHORT_SIDE)
    for found in read_figures(path, short_side=short_side, ocr=ocr):
        if isinstance(found, Skipped):
            yield found
            continue
        parsed = Parsed(_describe(found).SerializeToString(), _reduced(found.pixels, short_side))
        if for_store:
            parsed.thumbnail = thumbnail(parsed.pixels)
            parsed.signature = signature(parsed.pixels)
            parsed.keypoints = find_keypoints(parsed.pixels).to_bytes()
        if pictures and not found.is_source:
            parsed.picture = found.encoded or encode(found.pixels)[0]
            if not for_store and not browser_type(parsed.picture):
                parsed.picture = for_browsers(parsed.picture, 0)
        elif pictures and not for_store:
            parsed.picture = for_browsers(path, (found.page or 1) - 1)
        yield parsed


def _describe(found: FoundFigure) -> Figure:
    width, height = found.full_size or found.pixels.shape[1::-1]
    return Figure(
        page=found.page,
        box=dict(zip(("x0", "y0", "x1", "y1"), found.box, strict=True)) if found.box else None,
        caption_label=_valid(found.label),
        caption=_valid(found.caption[:MAX_CAPTION_CHARACTERS]),
        text=_valid(found.text[:MAX_TEXT_CHARACTERS]),
        width=width,
        height=height,
    )


def _valid(text: str) -> str:
    """A broken font can give halves of characters, which no message can carry."""
    return text.encode(errors="ignore").decode()


def _reduced(pixels: NDArray[np.uint8], short_side: int | None) -> NDArray[np.uint8]:
    """Like `decode`, it leaves alone what is less than twice too large, so a file and its figure get one vector."""
    from outcrop.images.raster import Need
    from outcrop.images.resize import resize

    height, width = pixels.shape[:2]
    if short_side is None or min(width, height) < 2 * short_side:
        return pixels
    return resize(pixels, *Need(short_side, width * height).size(width, height))

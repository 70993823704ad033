"""Jobs for the sandbox, where callers' files are decoded. The decoders are imported there alone."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_part(
    source: Path | bytes, frame: int, short_side: int | None, part: tuple[float, float, float, float]
) -> NDArray[np.uint8]:
    from outcrop.images.decode import decode

    share = min(part[2] - part[0], part[3] - part[1])
    return cut(decode(source, frame=frame, short_side=short_side and math.ceil(short_side / share)).pixels, part)


def for_browsers(source: Path | bytes, frame: int) -> bytes:
    """Any image as a JPEG or PNG file."""
    from outcrop.images.decode import decode
    from outcrop.images.encode import encode

    return encode(decode(source, frame=frame).pixels)[0]


def warm_up() -> None:
    from outcrop.images.encode import thumbnail

    read_part(thumbnail(np.zeros((8, 8, 3), np.uint8)), 0, None, (0, 0, 1, 1))


def cut(pixels: NDArray[np.uint8], part: tuple[float, float, float, float]) -> NDArray[np.uint8]:
    """At least one pixel."""
    height, width = pixels.shape[:2]
    x0, y0 = min(round(part[0] * width), width - 1), min(round(part[1] * height), height - 1)
    return pixels[y0 : max(y0 + 1, round(part[3] * height)), x0 : max(x0 + 1, round(part[2] * width))]


def browser_type(head: bytes) -> str | None:
    """The media type of a file that every browser shows, and that can run no script."""
    return "image/jpeg" if head.startswith(b"\xff\xd8\xff") else "image/png" if head.startswith(b"\x89PNG") else None

"""Jobs for the sandbox, where callers' files are decoded and segmented. OpenCV is imported there alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.version import Arrays
from outcrop.fitted_spaces import FittedSpace, Grains
from outcrop.pictures.decoding import cut
from outcrop.pictures.transport import Edges
from outcrop.v1.descriptors_pb2 import SegmentRequest

Source = tuple[Path | bytes | NDArray[np.uint8], int]
"""A file and its frame, or pixels."""


def describe(source: Source, space: FittedSpace, part: Edges, grain: tuple[float, float] | None) -> Arrays:
    from outcrop.descriptors import methods

    share = min(part[2] - part[0], part[3] - part[1])
    pixels, reduction = _read(source, space.short_side and round(space.short_side / share))
    return methods.describe(cut(pixels, part), space, reduction, grain)


def segment(source: Source, space: Grains, options: bytes) -> Iterator[bytes]:
    """Serialised replies to a serialised request."""
    from outcrop.descriptors.grains.replies import replies

    return (
        reply.SerializeToString() for reply in replies(*_read(source, None), space, SegmentRequest.FromString(options))
    )


def _read(source: Source, short_side: int | None) -> tuple[NDArray[np.uint8], float]:
    """The pixels, and how many times smaller they are than the image."""
    from outcrop.images.decode import decode

    content, frame = source
    if isinstance(content, np.ndarray):
        return content, 1
    decoded = decode(content, frame=frame, short_side=short_side)
    return decoded.pixels, decoded.full_size[0] / decoded.pixels.shape[1]

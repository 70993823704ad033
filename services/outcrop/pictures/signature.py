"""A picture's signature: a grey copy of 32 x 32 pixels, by which it is known again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from outcrop.internal.v1.store_pb2 import FigureRecord

SIDE = 32


def signature(pixels: NDArray[np.uint8]) -> bytes:
    from outcrop.images.resize import resize

    return np.rint(resize(pixels, SIDE, SIDE).mean(axis=2)).astype(np.uint8).tobytes()


def signatures(figures: Sequence[FigureRecord]) -> NDArray[np.int16]:
    """Figures x pixels."""
    return np.frombuffer(b"".join(f.signature for f in figures), np.uint8).reshape(-1, SIDE * SIDE).astype(np.int16)


def log_aspects(figures: Sequence[FigureRecord]) -> NDArray[np.float64]:
    return np.log([f.figure.width / f.figure.height for f in figures])

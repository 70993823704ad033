"""Confirms that a fragment comes from a figure, and says from where.

Keypoints propose a placement. The pixels there must then agree with the fragment's, because keypoints alone are
fooled by the same word or symbol on two different maps.
"""

from typing import NamedTuple

import cv2
import numpy as np
import simplejpeg
from numpy.typing import NDArray

from outcrop.images.resize import resize
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.pictures.keypoints import Keypoints, align, find_keypoints, grey
from outcrop.pictures.transport import Edges
from outcrop.store.blobs import Blobs

_LEAST_CORRELATION = 0.75
_LEAST_INSIDE = 0.5  # of the fragment: a screenshot may take in a margin
_LEAST_SIDE = 16  # in the thumbnail's pixels
_NOMINAL_SIDE = 384


class Placement(NamedTuple):
    correlation: float
    edges: Edges


class Fragment:
    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self._keypoints = find_keypoints(pixels, fragment=True)
        self._grey = grey(pixels, *_fitted(pixels.shape[1], pixels.shape[0]))

    def place_in(self, blobs: Blobs, figure: FigureRecord) -> Placement | None:
        keypoints = Keypoints.from_bytes(blobs.read_span(figure.keypoints))
        size = _fitted(figure.figure.width, figure.figure.height)
        height, width = self._grey.shape
        if (matrix := align(self._keypoints, (width, height), keypoints, size)) is None:
            return None
        zoom = float(np.hypot(*matrix[:, 0]))
        if zoom > 2 or min(width, height) * zoom < _LEAST_SIDE:
            return None

        # Both are compared at the thumbnail's resolution, in the fragment's frame.
        thumbnail = simplejpeg.decode_jpeg(blobs.read_span(figure.thumbnail), colorspace="GRAY")[..., 0]
        small = resize(self._grey, round(width * zoom), round(height * zoom))
        to_small = np.array([[1 / zoom, 0, 0.5 / zoom - 0.5], [0, 1 / zoom, 0.5 / zoom - 0.5], [0, 0, 1]])
        seen = cv2.warpAffine(
            resize(thumbnail, *size).astype(np.float32),
            matrix @ to_small,
            small.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=float("nan"),
        )
        if (inside := np.isfinite(seen)).mean() < _LEAST_INSIDE:
            return None
        # The blur forgives a placement that is off by a pixel.
        a, b = (cv2.GaussianBlur(np.where(inside, x - x[inside].mean(), 0), (0, 0), 1.2) for x in (small, seen))
        correlation = float((a * b).sum() / max(np.sqrt((a * a).sum() * (b * b).sum()), 1e-6))
        if correlation < _LEAST_CORRELATION:
            return None
        corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix.T / size
        (x0, y0), (x1, y1) = corners.clip(0, 1).min(axis=0).tolist(), corners.clip(0, 1).max(axis=0).tolist()
        return Placement(correlation, (x0, y0, x1, y1))


def _fitted(width: int, height: int) -> tuple[int, int]:
    zoom = _NOMINAL_SIDE / max(width, height)
    return max(1, round(width * zoom)), max(1, round(height * zoom))

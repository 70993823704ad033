"""Local features (ORB), which tell whether a fragment comes from a picture, and from where in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.images.resize import resize

# Pictures are brought to one area, so that a fragment's scale lies within the levels' reach.
_PICTURE = (448 * 600, 600)
_FRAGMENT = (256 * 340, 160)
_ROW = np.dtype([("point", "<u2", 2), ("descriptor", "u1", 32)])
_LEAST_INLIERS = 5
_FAINTEST = 7


@dataclass(frozen=True)
class Keypoints:
    points: NDArray[np.float32]
    """Keypoints x (x, y), as fractions of the picture."""
    descriptors: NDArray[np.uint8]

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self.points), _ROW)
        rows["point"], rows["descriptor"] = np.rint(self.points * 65535), self.descriptors
        return rows.tobytes()

    @staticmethod
    def from_bytes(data: bytes) -> "Keypoints":
        rows = np.frombuffer(data, _ROW)
        return Keypoints(rows["point"] / np.float32(65535), np.ascontiguousarray(rows["descriptor"]))


def grey(pixels: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    return resize(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8), width, height)


def find_keypoints(pixels: NDArray[np.uint8], *, fragment: bool = False) -> Keypoints:
    area, most = _FRAGMENT if fragment else _PICTURE
    height, width = pixels.shape[:2]
    zoom = min(2, (area / (width * height)) ** 0.5)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    found, descriptors = _detect(grey(pixels, *size), most) if min(size) >= 40 else ((), None)
    if descriptors is None:
        return Keypoints(np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))
    points = (np.array([keypoint.pt for keypoint in found]) + 0.5) / size
    return Keypoints(points.astype(np.float32), descriptors.astype(np.uint8))


def _detect(picture: NDArray[np.uint8], most: int) -> tuple[Sequence[cv2.KeyPoint], NDArray | None]:
    """A rough texture has many times more faint corners than ORB keeps. A sample of rows shows which to pass over."""
    rows = picture[: len(picture) // 64 * 64].reshape(-1, 64, picture.shape[1])[:, :14].reshape(-1, picture.shape[1])
    corners = cv2.FastFeatureDetector.create(2 * _FAINTEST).detect(rows) if len(rows) else ()
    strengths, enough = sorted(corner.response for corner in corners[::4]), most // 16
    faintest = int(0.6 * strengths[-enough]) if len(strengths) >= enough else _FAINTEST
    detector = cv2.ORB.create(most, scaleFactor=1.25, nlevels=6, edgeThreshold=16, fastThreshold=faintest)
    return detector.detectAndCompute(picture, None)


def align(
    fragment: Keypoints, fragment_size: tuple[int, int], picture: Keypoints, picture_size: tuple[int, int]
) -> NDArray | None:
    """The 2 x 3 similarity that takes the fragment's pixels to the picture's, if enough keypoints agree on one.

    The picture's size should be a few hundred pixels: the tolerance is in those.
    """
    if min(len(fragment.points), len(picture.points)) < _LEAST_INLIERS:
        return None
    distances, nearest = cv2.batchDistance(
        fragment.descriptors, picture.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2
    )
    clear = (distances[:, 0] < 0.85 * distances[:, 1]) & (distances[:, 0] < 64)
    if clear.sum() < _LEAST_INLIERS:
        return None
    source, target = (
        fragment.points[clear] * fragment_size,
        picture.points[nearest[clear, 0].astype(int)] * picture_size,
    )
    matrix, inliers = cv2.estimateAffinePartial2D(source - 0.5, target - 0.5, ransacReprojThreshold=2.5, maxIters=500)
    # One corner is found at several levels: count places, not keypoints.
    if matrix is None or len(np.unique(target[inliers[:, 0] > 0] // 3, axis=0)) < _LEAST_INLIERS:
        return None
    return matrix

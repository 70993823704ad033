"""Similarities between the rows of two matrices."""

import numpy as np

from outcrop.vectors import Floats

_CACHED_VALUES = 1 << 16


def kernel(name: str, left: Floats, right: Floats, gamma: float = 1) -> Floats:
    """`linear`, `quadratic`, `gaussian` or `intersection`, for each row of `left` with each of `right`."""
    if name == "intersection":
        return gamma * _intersection(left, right)
    if name == "gaussian":
        return np.exp(-gamma * squared_distances(left, right))
    products = gamma * (left @ right.T)
    return np.square(1 + products) if name == "quadratic" else products


def squared_distances(left: Floats, right: Floats) -> Floats:
    distances = -2 * (left @ right.T)
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    return np.maximum(distances, 0, out=distances)


def _intersection(left: Floats, right: Floats) -> Floats:
    """No matrix product gives this sum of minima, so it runs on pieces that stay in the processor's cache."""
    result = np.empty((len(left), len(right)), np.float32)
    step = max(1, _CACHED_VALUES // right.shape[1])
    ones, scratch = np.ones_like(right[0]), np.empty_like(right[:step])
    for start in range(0, len(right), step):
        piece = right[start : start + step]
        for row in range(start if left is right else 0, len(left)):
            result[row, start : start + step] = np.minimum(piece, left[row], out=scratch[: len(piece)]) @ ones
    return np.tril(result) + np.tril(result, -1).T if left is right else result

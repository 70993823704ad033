"""Vectors as arrays, and the few operations on them that the services share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(vectors: NDArray) -> Floats:
    """Scales the last axis to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def merged(scales: NDArray) -> Floats:
    """One unit vector, of the backbone's own dimension, from the vectors of all scales (... x scales x dimension)."""
    return unit(unit(scales).sum(axis=-2))


def quantised(vectors: NDArray) -> NDArray[np.int8]:
    """Keeps each vector's direction in a byte a value. `unit` restores it."""
    return np.rint(vectors * (127 / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12))).astype(np.int8)

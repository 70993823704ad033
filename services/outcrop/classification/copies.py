"""Copies of one picture among labelled images. One in training and one in the test would flatter any classifier."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from outcrop.classification.learning.arrays import Indices, in_batches
from outcrop.classification.learning.folds import linked
from outcrop.classification.learning.kernels import squared_distances
from outcrop.pictures.likeness import worst_difference
from outcrop.vectors import Floats

_NEAREST, _STANDS_OUT, _WORST_MARK, _MOST_PAIRS = 8, 0.6, 0.4, 5000


def exact_copies(vectors: Floats) -> list[bytes]:
    """A key for each image, which those with the very same vectors share."""
    return [hashlib.blake2b(row.tobytes(), digest_size=16).digest() for row in vectors]


def with_near_copies(vectors: Floats, groups: Indices, thumbnails: Callable[[list[int]], Sequence[bytes]]) -> Indices:
    """`groups`, joined wherever an image of one is an image of another, resized or compressed again.

    Vectors propose the pairs that lie far closer than their other neighbours, and thumbnails decide. So only a
    few images are decoded.
    """
    pairs = _close_pairs(vectors, groups)
    rows = sorted({row for pair in pairs for row in pair})
    pictures = dict(zip(rows, thumbnails(rows), strict=True))
    same = [(a, b) for a, b in pairs if worst_difference(pictures[a], pictures[b]) <= _WORST_MARK]
    return linked(len(groups), groups.tolist(), pairs=same)


def _close_pairs(vectors: Floats, groups: Indices) -> list[tuple[int, int]]:
    found: dict[tuple[int, int], float] = {}
    count = min(_NEAREST, len(vectors) - 1)
    for batch in in_batches(len(vectors), 256):
        distances = squared_distances(vectors[batch], vectors)
        distances[groups[batch, None] == groups] = np.finfo(np.float32).max
        usual = np.partition(distances, count, axis=1)[:, count]
        for row, other in zip(*np.nonzero(distances < _STANDS_OUT**2 * usual[:, None]), strict=True):
            first, second = sorted((batch.start + int(row), int(other)))
            found[first, second] = distances[row, other] / usual[row]
    return sorted(found, key=found.__getitem__)[:_MOST_PAIRS]

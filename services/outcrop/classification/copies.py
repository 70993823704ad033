"""Copies of one picture among labelled images. One in training and one in the test would flatter any classifier."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from outcrop.classification.learning.arrays import Indices, in_batches
from outcrop.classification.learning.folds import linked
from outcrop.classification.learning.kernels import squared_distances
from outcrop.pictures.likeness import worst_difference
from outcrop.vectors import Floats, unit

_NEAREST, _STANDS_OUT, _WORST_MARK, _MOST_PAIRS = 8, 0.6, 0.4, 5000
_ALL_PAIRS, _CELL, _DIVISIONS = 5000, 400, 3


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
    for cell in _cells(vectors):
        own, count = vectors[cell], min(_NEAREST, len(cell) - 1)
        for batch in in_batches(len(cell), 256):
            distances = squared_distances(own[batch], own)
            distances[groups[cell[batch], None] == groups[cell]] = np.finfo(np.float32).max
            usual = np.partition(distances, count, axis=1)[:, count]
            for row, other in zip(*np.nonzero(distances < _STANDS_OUT**2 * usual[:, None]), strict=True):
                first, second = sorted((int(cell[batch][row]), int(cell[other])))
                found[first, second] = distances[row, other] / usual[row]
    return sorted(found, key=found.__getitem__)[:_MOST_PAIRS]


def _cells(vectors: Floats) -> Iterator[Indices]:
    """Rows to compare with each other: all of a small set. A large one is divided by nearness to random pivots,
    several times over, since a border may run between two copies."""
    if len(vectors) <= _ALL_PAIRS:
        yield np.arange(len(vectors))
        return
    centred, random = vectors - vectors.mean(axis=0), np.random.default_rng(0)
    for _ in range(_DIVISIONS):
        pivots = unit(random.choice(centred, len(vectors) // _CELL))
        cell_of = (centred @ pivots.T).argmax(axis=1)
        yield from (cell for number in range(len(pivots)) if len(cell := np.flatnonzero(cell_of == number)) > _NEAREST)

"""The kinds of array that learning passes around."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from outcrop.vectors import Floats

Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]
Reals = NDArray[np.floating]

Features = Mapping[str, Floats]
"""For each space, by name: images x scales x dimension."""


def rows_of(features: Features, rows: Indices | slice) -> Features:
    return {space: vectors[rows] for space, vectors in features.items()}


def log_softmax(scores: Reals) -> Reals:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def log_sigmoid(scores: Reals) -> Reals:
    return -np.logaddexp(0, -scores)


def probabilities(scores: Reals, exclusive: bool) -> Reals:
    """Classes that exclude each other share one unit of probability; otherwise each has its own."""
    return np.exp(log_softmax(scores) if exclusive else log_sigmoid(scores))


def cross_entropy(scores: Reals, targets: Bools, exclusive: bool) -> Reals:
    """The loss of each row. Its gradient is `probabilities(scores) - targets`."""
    if exclusive:
        return -(log_softmax(scores) * targets).sum(axis=-1)
    return -log_sigmoid(np.where(targets, scores, -scores)).sum(axis=-1)


def class_f1(targets: Bools | Reals, chosen: Bools) -> Reals:
    return 2 * (targets * chosen).sum(axis=0) / np.maximum(targets.sum(axis=0) + chosen.sum(axis=0), 1)


def in_batches(count: int, size: int = 1024) -> list[slice]:
    """Keeps tables of images x examples small. There is one batch even of nothing, so that results keep a shape."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]

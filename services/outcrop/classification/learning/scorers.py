"""Trained classifiers as arrays. Each gives, for images x columns, a score for each class: more is likelier."""

from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Bools, Indices
from outcrop.classification.learning.kernels import kernel, squared_distances
from outcrop.vectors import Floats, unit


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        return x @ self.weights + self.bias


@dataclass(frozen=True)
class KernelMachine:
    kernel: str
    gamma: float
    support: Floats
    output: Linear
    column_weights: Floats | None = None
    """Columns of weight zero are left out of the kernel."""

    def __call__(self, x: Floats) -> Floats:
        sides = [weighted(side, self.column_weights) for side in (x, self.support)]
        return self.output(kernel(self.kernel, sides[0], sides[1], self.gamma))


@dataclass(frozen=True)
class OneVersusOne:
    """`pairs` scores (0, 1), (0, 2) ... (1, 2) ..., positive for the first of each pair."""

    pairs: "Scorer"
    classes: int

    def __call__(self, x: Floats) -> Floats:
        return decode_pairs(self.pairs(x), self.classes)


@dataclass(frozen=True)
class Tree:
    """A leaf is its own left and right child."""

    column: Indices
    threshold: Floats
    left: Indices
    right: Indices
    votes: Floats
    """Nodes x classes."""

    def __call__(self, x: Floats) -> Floats:
        node, rows = np.zeros(len(x), np.intp), np.arange(len(x))
        while (self.left[node] != node).any():
            node = np.where(x[rows, self.column[node]] <= self.threshold[node], self.left[node], self.right[node])
        return self.votes[node]


@dataclass(frozen=True)
class Neighbours:
    """The logarithm of each class's share of the nearest examples by cosine, the nearer counting for more."""

    examples: Floats
    """Unit vectors."""
    targets: Bools
    count: int

    def __call__(self, x: Floats) -> Floats:
        distances = np.sqrt(squared_distances(unit(x), self.examples))
        nearest = np.argpartition(distances, min(self.count, len(self.examples)) - 1, axis=1)[:, : self.count]
        weights = 1 / np.square(np.take_along_axis(distances, nearest, axis=1) + 1e-3)
        shares = np.einsum("ik,ikc->ic", weights / weights.sum(axis=1, keepdims=True), self.targets[nearest])
        return np.log(shares + 0.02)


@dataclass(frozen=True)
class Sum:
    parts: tuple["Scorer", ...]

    def __call__(self, x: Floats) -> Floats:
        return np.sum([part(x) for part in self.parts], axis=0)


Scorer = Linear | KernelMachine | OneVersusOne | Tree | Neighbours | Sum


def weighted(x: Floats, column_weights: Floats | None) -> Floats:
    if column_weights is None:
        return x
    used = column_weights > 0
    return x.compress(used, axis=1) * column_weights[used]


def decode_pairs(margins: Floats, classes: int) -> Floats:
    """Minus each class's hinge loss over its pairs. Unlike a count of votes, this seldom ties."""
    first, second = (np.eye(classes, dtype=np.float32)[side] for side in np.triu_indices(classes, 1))
    return -(np.maximum(1 - margins, 0) @ first + np.maximum(1 + margins, 0) @ second).astype(np.float32)

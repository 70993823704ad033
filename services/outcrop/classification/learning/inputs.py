"""From the vectors of several spaces and scales to one matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Features
from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.vectors import Floats


@dataclass(frozen=True)
class Block:
    """The columns of one scale of one space. `scale` is its place among the space's scales."""

    space: str
    scale: int
    columns: slice


@dataclass(frozen=True)
class Inputs:
    """Concatenates the scales, centres them and gives each a mean squared length of 1."""

    shapes: dict[str, tuple[int, ...]]
    """Scales and dimension of each space."""
    rooted: tuple[str, ...]
    """Spaces whose values are replaced by their square roots."""
    mean: Floats
    factors: Floats

    def __call__(self, features: Features) -> Floats:
        for space, shape in self.shapes.items():
            if space not in features or features[space].shape[1:] != shape:
                raise FailedPrecondition(
                    f"The classifier was trained on {shape[0]} x {shape[1]} values of the space {space}, "
                    "which has changed since. Train it again."
                )
        joined = _joined({space: features[space] for space in self.shapes}, self.rooted)
        joined -= self.mean
        joined *= self.factors
        return joined

    def blocks(self) -> Iterator[Block]:
        start = 0
        for space, (scales, dimension) in self.shapes.items():
            for scale in range(scales):
                yield Block(space, scale, slice(start, start + dimension))
                start += dimension


def fit_inputs(features: Features, *, even: bool = False) -> Inputs:
    """`even` suits a Gaussian kernel: the columns get about the same variance, and a space without negative values
    is taken as counts, which compare best by their roots. Otherwise a histogram keeps its proportions."""
    rooted = tuple(space for space, vectors in features.items() if even and vectors.min() >= 0)
    joined = _joined(features, rooted)
    shapes = {space: vectors.shape[1:] for space, vectors in features.items()}
    inputs = Inputs(shapes, rooted, joined.mean(axis=0, dtype=float).astype(np.float32), np.ones_like(joined[0]))
    joined -= inputs.mean
    variances = np.einsum("ij,ij->j", joined, joined) / len(joined)
    for block in inputs.blocks():
        own = variances[block.columns]
        if own.any():
            # The fewer the examples, the less a column's own variance is to be trusted.
            squares = 1 / (own + own.mean() * (0.1 + 10 / len(joined))) if even else np.ones_like(own)
            inputs.factors[block.columns] = np.sqrt(squares / (own @ squares))
    return inputs


def _joined(features: Features, rooted: tuple[str, ...]) -> Floats:
    parts = []
    for space, vectors in features.items():
        if not np.isfinite(vectors).all():
            raise InvalidArgument(f"A vector of the space {space} holds NaN or infinity.")
        flat = vectors.reshape(len(vectors), vectors.shape[1] * vectors.shape[2])
        parts.append(np.sqrt(np.maximum(flat, 0)) if space in rooted else flat)
    return np.concatenate(parts, axis=1, dtype=np.float32)

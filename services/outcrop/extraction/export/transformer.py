"""A pre-norm transformer as plain arrays, rewritten so that it quantises well.

Two rewrites leave its function unchanged. Each layer norm's gain and shift move into the linear layer after it.
And the residual stream is centred and turned by a fixed random rotation (as in QuaRot, Ashkboos et al., 2024),
which spreads its few huge channels over all of them. What then enters a linear layer from a norm is close to
standard normal for any image, so it needs no calibration data and no scale found at run time.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Linear:
    """y = x @ weight + bias."""

    weight: Floats
    bias: Floats

    def then(self, matrix: Floats) -> "Linear":
        return Linear(self.weight @ matrix, self.bias @ matrix)

    def scaled(self, gain: Floats) -> "Linear":
        return Linear(self.weight * gain, self.bias * gain)


@dataclass(frozen=True)
class Norm:
    gain: Floats
    shift: Floats
    epsilon: float


@dataclass(frozen=True)
class Block:
    """Attention and a two-layer perceptron, each after a norm that has no gain or shift."""

    query: Linear
    key: Linear
    value: Linear
    mix: Linear
    expand: Linear
    contract: Linear


@dataclass(frozen=True)
class Transformer:
    blocks: list[Block]
    head: Linear
    """From the last norm to the output vector."""
    heads: int
    epsilon: float
    quick_gelu: bool

    @property
    def width(self) -> int:
        return self.head.weight.shape[0]


def after_norm(norm: Norm, layer: Linear) -> Linear:
    """The layer that does to a bare normalised input what `layer` does to the output of `norm`."""
    return Linear(norm.gain[:, None] * layer.weight, norm.shift @ layer.weight + layer.bias)


def rotate(model: Transformer) -> tuple[Transformer, Floats]:
    """Returns the same model on a centred, rotated stream, and the matrix that takes tokens into that stream."""
    random = np.random.default_rng(0)
    enter = _centring_rotation(model.width, random)
    per_head = np.kron(np.eye(model.heads, dtype=np.float32), _rotation(model.width // model.heads, random))
    per_head = per_head.astype(np.float32)

    def reads(layer: Linear) -> Linear:
        return Linear(enter.T @ layer.weight, layer.bias)

    blocks = [
        Block(
            query=reads(block.query),
            key=reads(block.key),
            value=reads(block.value).then(per_head),
            mix=Linear(per_head.T @ block.mix.weight, block.mix.bias).then(enter),
            expand=reads(block.expand),
            contract=block.contract.then(enter),
        )
        for block in model.blocks
    ]
    return replace(model, blocks=blocks, head=reads(model.head)), enter


def _rotation(size: int, random: np.random.Generator) -> Floats:
    return np.linalg.qr(random.standard_normal((size, size)))[0].astype(np.float32)


def _centring_rotation(size: int, random: np.random.Generator) -> Floats:
    """Drops a vector's mean and turns the rest within the vectors of mean zero, so that a layer norm still fits."""
    ones = np.ones((size, 1))
    before, after = (np.linalg.qr(np.hstack([ones, random.standard_normal((size, size - 1))]))[0] for _ in range(2))
    return (before[:, 1:] @ after[:, 1:].T).astype(np.float32)

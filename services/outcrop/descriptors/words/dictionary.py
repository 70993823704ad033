"""The bag-of-words layer over a convolutional map, and learning its dictionary by back-propagation.

A feature is coded by the positive part of its dot product with each word. Codes are summed over space, and
maxout keeps the larger of each two neighbouring words.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.version import Training
from outcrop.vectors import Floats, unit

_BATCH, _PLACES, _EPOCHS = 50, 24, 6
_STEPS = 100, 400
_DROPOUT, _SMOOTHING, _SHARPNESS = 0.3, 0.1, 10
_WORD_RATE, _HEAD_RATE = 1e-3, 2e-2


def bag(features: Floats, words: Floats, pooling: Floats) -> Floats:
    """Cells x half the words, from features (n x length), words (length x count) and pooling weights (cells x n)."""
    summed = pooling @ np.maximum(features @ words, 0)
    return np.maximum(summed[:, 0::2], summed[:, 1::2])


def gradients(features: Floats, targets: Floats, words: Floats, head: Floats) -> tuple[float, Floats, Floats]:
    """The cross-entropy of a softmax on the bags of images x places x length, and its slope in words and head."""
    images, places, length = features.shape
    flat = features.reshape(-1, length)
    codes = np.maximum(flat @ words, 0).reshape(images, places, -1)
    pairs = codes.sum(axis=1).reshape(images, -1, 2)
    bags = np.maximum(pairs[..., 0], pairs[..., 1])
    sizes = np.maximum(np.linalg.norm(bags, axis=1, keepdims=True), 1e-6)
    units = bags / sizes
    scores = _SHARPNESS * units @ head
    scores -= scores.max(axis=1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))

    to_scores = (np.exp(scores) - targets) * (_SHARPNESS / images)
    to_units = to_scores @ head.T
    to_bags = (to_units - units * (to_units * units).sum(axis=1, keepdims=True)) / sizes
    to_codes = (codes > 0) * ((pairs == bags[..., None]) * to_bags[..., None]).reshape(images, 1, -1)
    return -float((targets * scores).sum()) / images, flat.T @ to_codes.reshape(len(flat), -1), units.T @ to_scores


def learn(
    maps: Sequence[NDArray], classes: NDArray, count: int, normalised: Callable[[NDArray], Floats], training: Training
) -> Floats:
    """Length x `count` words, by Adam. Each step sees some places and some channels of each image."""
    random = np.random.default_rng(training.seed)
    length, sizes = maps[0].shape[1], np.bincount(classes)
    # Orthogonal words lose nothing of a feature, and learn better than k-means centres, which are much alike.
    bases = [np.linalg.qr(random.standard_normal((length, length)))[0] for _ in range(-(-count // length))]
    parameters = [
        np.ascontiguousarray(unit(np.vstack(bases)[:count]).T),
        np.zeros((count // 2, len(sizes)), np.float32),
    ]
    moments = [np.zeros((2, *parameter.shape), np.float32) for parameter in parameters]
    targets = np.eye(len(sizes), dtype=np.float32) * (1 - _SMOOTHING) + _SMOOTHING / len(sizes)
    chances = sizes[classes] ** -0.5  # rare classes come up more often
    steps = int(np.clip(_EPOCHS * len(maps) // _BATCH, *_STEPS))
    for step in range(1, steps + 1):
        training.progress("back-propagation", step / steps)
        batch = random.choice(len(maps), min(_BATCH, len(maps)), replace=False, p=chances / chances.sum())
        features = normalised(np.stack([maps[i][random.integers(len(maps[i]), size=_PLACES)] for i in batch]))
        features *= random.random((len(batch), 1, length)) > _DROPOUT
        _, *slopes = gradients(features, targets[classes[batch]], *parameters)
        for parameter, slope, (mean, square), rate in zip(
            parameters, slopes, moments, (_WORD_RATE, _HEAD_RATE), strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            pace = rate * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            parameter -= pace * mean / (np.sqrt(square) + 1e-8)
    return parameters[0]

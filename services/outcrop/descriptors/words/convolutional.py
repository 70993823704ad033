"""`conv-words` (Bag of Visual Words Model with Deep Spatial Features, 2017): a network's last map as dense features."""

import functools

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.version import Arrays, Encoded, Training, Version
from outcrop.descriptors.words import dictionary, small_network
from outcrop.descriptors.words.prepare import enhanced, scaled
from outcrop.descriptors.words.pyramid import grid_places, pooling
from outcrop.descriptors.words.vocabulary import drawn, k_means
from outcrop.errors import FailedPrecondition
from outcrop.fitted_spaces import SCRATCH, ConvWords
from outcrop.images.resize import Pixels, resize
from outcrop.vectors import Floats, quantised, unit

SIDE = 256
_MAP_STRIDE, _FEATURES_A_WORD = 32, 20


def describe(pixels: Pixels, space: ConvWords) -> Arrays:
    """The network's input. Where the network is pretrained, `map_features` of its output takes its place."""
    scratch = space.backbone == SCRATCH
    pixels = resize(pixels, small_network.SIDE, small_network.SIDE) if scratch else scaled(pixels, SIDE, _MAP_STRIDE)
    return {"pixels": enhanced(pixels) if space.enhances else pixels}


def fit(space: ConvWords, training: Training) -> Version:
    labelled = [row for row, label in enumerate(training.labels) if label]
    names, classes = np.unique([training.labels[row] for row in labelled], return_inverse=True)
    arrays: Arrays = {}
    if space.backbone == SCRATCH:
        if len(names) < 2:
            raise FailedPrecondition(f"{space} trains a network on labels. Label images of at least two classes.")
        images = np.stack([training.samples[row].raw["pixels"] for row in labelled])
        arrays = small_network.train(images, classes, space.epochs, training)
    maps = [_mapped(sample.raw, arrays)["descriptors"] for sample in training.samples]
    features = unit(drawn(maps, _FEATURES_A_WORD * space.size, training.seed).astype(np.float32))
    spread = features.std(axis=0)
    arrays |= {"mean": features.mean(axis=0), "spread": spread + 0.3 * spread.mean() + 1e-4}
    count = space.size + space.size % 2
    normalised = functools.partial(_normalised, arrays=arrays)
    if space.dictionary == "learned" and len(names) > 1:
        words = dictionary.learn([maps[row] for row in labelled], classes, count, normalised, training)
        note = f"The dictionary was learned from the labels of {len(labelled):,} images in {len(names):,} classes."
        return Version(space, arrays | {"words": words}, (note,))
    centres, notes = k_means(unit(normalised(features)), count, training)
    if space.dictionary == "learned":
        notes += ("The dictionary comes from k-means. With labels of two classes, it is learned from them.",)
    return Version(
        space, arrays | {"words": np.pad(unit(centres), ((0, count - len(centres)), (0, 0))).T.copy()}, notes
    )


def encode(raw: Arrays, space: ConvWords, arrays: Arrays) -> Encoded:
    """A last bin marks an image that matches no word."""
    raw = _mapped(raw, arrays)
    bag = dictionary.bag(
        _normalised(raw["descriptors"], arrays), arrays["words"], pooling(raw["places"], space.pyramid)
    )
    return Encoded(unit(np.append(bag, not bag.any())))


def map_features(last_map: Floats) -> Arrays:
    """Of rows x columns x channels. Roots keep a few strong channels from drowning the rest."""
    values = last_map.reshape(-1, last_map.shape[2])
    return {
        "descriptors": quantised(np.sign(values) * np.sqrt(np.abs(values))),
        "places": grid_places(*last_map.shape[:2]),
    }


def _mapped(raw: Arrays, arrays: Arrays) -> Arrays:
    return map_features(small_network.last_map(raw["pixels"], arrays)) if "pixels" in raw else raw


def _normalised(descriptors: NDArray, arrays: Arrays) -> Floats:
    return (unit(descriptors.astype(np.float32)) - arrays["mean"]) / arrays["spread"]

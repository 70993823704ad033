"""The one shape of the three methods: describe an image, fit a version on many, encode an image under a version."""

from outcrop.descriptors.grains import features as grains
from outcrop.descriptors.version import Arrays, Encoded, Sample, Training, Version
from outcrop.descriptors.words import convolutional, local, vocabulary
from outcrop.errors import FailedPrecondition
from outcrop.fitted_spaces import FittedSpace, Grains, Words
from outcrop.images.resize import Pixels


def describe(pixels: Pixels, space: FittedSpace, reduction: float = 1, grain: grains.Place | None = None) -> Arrays:
    """The raw features of upright RGB pixels, which are `reduction` times smaller than the image."""
    if isinstance(space, Grains):
        return grains.describe(pixels, space, reduction, grain)
    if isinstance(space, Words):
        return local.describe(pixels, space.features)
    return convolutional.describe(pixels, space)


def fit(space: FittedSpace, training: Training) -> Version:
    if not training.samples:
        raise FailedPrecondition(f"There are no images to fit {space} on. Add some first.")
    if isinstance(space, Grains):
        return grains.fit(space, training)
    if isinstance(space, Words):
        return vocabulary.fit(space, training)
    return convolutional.fit(space, training)


def encode(sample: Sample, version: Version) -> Encoded:
    if isinstance(version.space, Grains):
        return grains.encode(sample, version.space, version.arrays)
    if isinstance(version.space, Words):
        return vocabulary.encode(sample.raw, version.space, version.arrays)
    return convolutional.encode(sample.raw, version.space, version.arrays)

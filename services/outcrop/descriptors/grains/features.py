"""X42: four statistics of ten measures over an image's grains, their number, and the area covered for each."""

import numpy as np
from numpy.typing import NDArray

from outcrop.descriptors.grains.measure import LENGTH_POWERS, measure
from outcrop.descriptors.grains.segment import segment
from outcrop.descriptors.version import Arrays, Encoded, Sample, Training, Version
from outcrop.errors import InvalidArgument
from outcrop.fitted_spaces import Grains
from outcrop.images.resize import Pixels
from outcrop.vectors import Floats, unit

Place = tuple[float, float]
"""x and y, as fractions of the image."""

SEARCHED_GRAINS = 256
"""How many of an image's grains, the largest, can be found singly."""
_POWERS = LENGTH_POWERS[:-1]
_COLUMNS = {
    # The mean orientation takes two columns, so that 1 and 179 degrees are neighbours.
    "x10m": np.r_[0:11],
    "x10cv": np.r_[11:21],
    "x10r": np.r_[21:31],
    "x10s": np.r_[31:41],
    "x2": np.r_[41:43],
    "x42": np.r_[0:43],
}
# Differences below these are chance, and standardising must not blow them up in a collection of similar rocks.
_LEAST_SPREAD = np.repeat([0.1, 0.05, 0.03, 0.3, 0.1, 0.1, 0.3, 0.1], [1, 6, 2, 2, 10, 10, 10, 2])
_LEAST_GRAIN_SPREAD = 0.05
_WEIGHTS = np.repeat([1, 0.5, 1], [11, 30, 2])
_RADIUS = 2


def describe(pixels: Pixels, space: Grains, reduction: float = 1, at: Place | None = None) -> Arrays:
    """Sizes are kept in pixels of the whole image, which is `reduction` times as wide as `pixels`.

    With `at`, the grain at that place is kept in place of the largest ones.
    """
    labels = segment(pixels, space).labels
    table = measure(labels)
    measures = table.measures * (reduction**LENGTH_POWERS).astype(np.float32)
    kept = [_grain_at(labels, at)] if at else np.argsort(-table.column("area"), kind="stable")[:SEARCHED_GRAINS]
    field = pixels.shape[0] * pixels.shape[1] * reduction**2
    return {
        "log": x42(measures, field, logarithms=True),
        "plain": x42(measures, field, logarithms=False),
        "grains": measures[kept],
        "boxes": table.boxes[kept],
    }


def x42(measures: Floats, field: float, *, logarithms: bool) -> Floats:
    """The statistics of the grains in `field` square pixels, or zeros without a grain.

    Grain sizes are log-normal, so with `logarithms` the moments are those of the logarithm, as on the phi scale.
    Either way each column is given in a form to which a change of magnification only adds a constant.
    """
    if not len(measures):
        return np.zeros(len(_COLUMNS["x42"]), np.float32)
    values = np.log(measures[:, :-1], dtype=float) if logarithms else measures[:, :-1].astype(float)
    mean, spread, extent = values.mean(axis=0), values.std(axis=0), np.ptp(values, axis=0)
    scores = (values - mean) / np.maximum(spread, 1e-6)
    skewness = (scores * scores * scores).mean(axis=0)
    if not logarithms:
        mean, spread, extent = np.log(mean), spread / mean, np.log(extent + 0.01 * mean)
    direction, *axial = _axial(measures[:, -1])
    rows = np.column_stack([[np.log(spread + 0.01), extent, np.arcsinh(skewness)], axial])
    x2 = np.log([len(measures) / field, measures[:, 0].mean(dtype=float)])
    return np.concatenate([mean, [direction.real, direction.imag], rows.ravel(), x2], dtype=np.float32)


def fit(space: Grains, training: Training) -> Version:
    """The mean and spread of each feature over the collection."""
    known = [s.micrometres_per_pixel for s in training.samples if s.micrometres_per_pixel]
    usual = float(np.median(known)) if known else 1.0
    samples = [sample for sample in training.samples if len(sample.raw["grains"])]
    images = np.array([_image(sample, space, usual) for sample in samples] or [np.zeros(len(_WEIGHTS))])
    some = samples[:: len(samples) // 1000 + 1]
    grains = np.concatenate([_grains(sample, usual) for sample in some] or [np.zeros((1, len(_POWERS)))])
    arrays = {
        "micrometres_per_pixel": np.array([usual, bool(known)]),
        "mean": images.mean(axis=0),
        "spread": np.hypot(images.std(axis=0), _LEAST_SPREAD),
        "grain_mean": grains.mean(axis=0),
        "grain_spread": np.hypot(grains.std(axis=0), _LEAST_GRAIN_SPREAD),
    }
    notes = []
    if 0 < len(known) < len(training.samples):
        missing = len(training.samples) - len(known)
        notes.append(f"{missing:,} images give no scale, and are taken at the median, {usual:g} micrometres a pixel.")
    if blank := len(training.samples) - len(samples):
        notes.append(f"{blank:,} of {len(training.samples):,} images show no grains.")
    return Version(space, arrays, tuple(notes))


def encode(sample: Sample, space: Grains, arrays: Arrays) -> Encoded:
    columns = _COLUMNS[space.subspace]
    if not len(sample.raw["grains"]):  # the far side of the sphere: like no rock, and like every other blank
        return Encoded(-_on_sphere(np.zeros(len(columns))))
    usual, physical = arrays["micrometres_per_pixel"]
    if not physical:  # a query's scale means nothing against a collection measured in pixels
        sample = Sample(sample.raw)
    weights = _WEIGHTS[columns] / np.linalg.norm(_WEIGHTS[columns])
    image = ((_image(sample, space, usual) - arrays["mean"]) / arrays["spread"])[columns] * weights
    grains = (_grains(sample, usual) - arrays["grain_mean"]) / arrays["grain_spread"] / np.sqrt(len(_POWERS))
    return Encoded(_on_sphere(image), _on_sphere(grains), sample.raw["boxes"])


def _grain_at(labels: NDArray, at: Place) -> int:
    height, width = labels.shape
    if not (label := labels[min(int(at[1] * height), height - 1), min(int(at[0] * width), width - 1)]):
        raise InvalidArgument(
            f"There is no grain at {at[0]:g},{at[1]:g}, only matrix. `outcrop segment` shows where the grains are."
        )
    return int(label) - 1


def _axial(degrees: Floats) -> tuple[complex, float, float, float]:
    """The mean direction, circular variance, range and skewness of orientations, taken on the doubled angle."""
    turns = np.exp(2j * np.radians(degrees, dtype=float))
    mean = turns.mean()
    ordered = np.sort(degrees)
    extent = 1 - np.diff(ordered, append=ordered[0] + 180).max() / 180
    return mean, 1 - abs(mean), extent, (np.square(turns).mean() * np.exp(-2j * np.angle(mean))).imag


def _image(sample: Sample, space: Grains, usual: float) -> NDArray:
    powers = np.zeros(len(_WEIGHTS))
    powers[_COLUMNS["x10m"][: len(_POWERS)]] = _POWERS
    powers[_COLUMNS["x10r"][: len(_POWERS)]] = _POWERS * (space.statistics == "plain")
    powers[_COLUMNS["x2"]] = -2, 2
    return sample.raw[space.statistics] + powers * np.log(sample.micrometres_per_pixel or usual)


def _grains(sample: Sample, usual: float) -> NDArray:
    """A grain is the same however it is turned, so its orientation is left out."""
    return np.log(sample.raw["grains"][:, :-1]) + _POWERS * np.log(sample.micrometres_per_pixel or usual)


def _on_sphere(points: NDArray) -> Floats:
    """A stereographic projection. Cosine then ranks nearly as Euclidean distance, which the paper searches by."""
    squares = np.square(points).sum(axis=-1, keepdims=True)
    return unit(np.concatenate([points, _RADIUS - squares / (4 * _RADIUS)], axis=-1))

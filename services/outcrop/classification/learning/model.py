"""A trained classifier and its predictions."""

from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import (
    Bools,
    Features,
    Indices,
    Reals,
    in_batches,
    log_sigmoid,
    log_softmax,
    rows_of,
)
from outcrop.classification.learning.inputs import Inputs
from outcrop.classification.learning.kernels import squared_distances
from outcrop.classification.learning.scorers import Scorer
from outcrop.vectors import Floats

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Calibration:
    exclusive: bool
    slope: Floats
    bias: Floats
    allowance: Floats

    def __call__(self, scores: Reals) -> tuple[Reals, Reals]:
        """Each class's probability, and the preference by which classes are chosen. Both lie from 0 to 1."""
        logits = scores * self.slope + self.bias
        squash = log_softmax if self.exclusive else log_sigmoid
        return np.exp(squash(logits)), np.exp(squash(logits + self.allowance))


def chosen(preferences: Reals, exclusive: bool) -> Bools:
    """The best class of each row and, if classes can coincide, every other above one half."""
    best = np.arange(preferences.shape[1]) == preferences.argmax(axis=1)[:, None]
    return best if exclusive else best | (preferences > 0.5)


@dataclass(frozen=True)
class Novelty:
    inputs: Inputs
    examples: Floats
    limit: float

    def __call__(self, features: Features) -> Reals:
        """The distance to the nearest example, as a multiple of the limit: above 1, the image is unknown."""
        return np.sqrt(squared_distances(self.inputs(features), self.examples).min(axis=1)) / self.limit


@dataclass(frozen=True)
class Level:
    """The classifier that chooses among the children of one label of the taxonomy, or among its top labels."""

    parent: str
    branches: Bools
    """Children x the model's classes: which classes lie under each child."""
    inputs: Inputs
    scorer: Scorer
    calibration: Calibration
    description: str


@dataclass(frozen=True)
class Predictions:
    classes: tuple[str, ...]
    probabilities: Reals
    """Images x classes."""
    best: Indices
    """The class to name first. A rare class is preferred to a common one that is only a little likelier."""
    chosen: Bools
    """Images x classes: `best`, and any other that fits if an image can have several labels."""
    novelty: Reals
    """Above 1, the image is unlike every example."""

    @property
    def unknown(self) -> Bools:
        return self.novelty > 1

    @property
    def confidence(self) -> Reals:
        """The probability of `best`, if the image belongs to some class."""
        return self.probabilities[np.arange(len(self.best)), self.best]

    def labels(self, row: int) -> list[tuple[str, float]]:
        """The labels of one image with their confidence, best first.

        The confidence of `unknown` is no probability: it runs from one half, at the limit, towards 1.
        """
        if self.novelty[row] > 1:
            return [(UNKNOWN, 1 - 0.5 / float(self.novelty[row]) ** 4)]
        order = sorted(
            np.flatnonzero(self.chosen[row]), key=lambda c: (c != self.best[row], -self.probabilities[row, c])
        )
        return [(self.classes[index], float(self.probabilities[row, index])) for index in order]


@dataclass(frozen=True)
class Model:
    classes: tuple[str, ...]
    exclusive: bool
    levels: tuple[Level, ...]
    novelty: Novelty

    @property
    def spaces(self) -> tuple[str, ...]:
        return tuple(self.novelty.inputs.shapes)

    @property
    def description(self) -> str:
        return "; ".join(f"{x.parent}: {x.description}" if x.parent else x.description for x in self.levels)

    def predict(self, features: Features) -> Predictions:
        """A class's probability is the product of those along its way down the taxonomy."""
        count = len(next(iter(features.values())))
        trained = np.any([level.branches.any(axis=0) for level in self.levels], axis=0)
        probabilities, preferences = np.tile(trained.astype(np.float32), (2, count, 1))
        novelty = np.empty(count, np.float32)
        for batch in in_batches(count):
            part = rows_of(features, batch)
            novelty[batch] = self.novelty(part)
            for level in self.levels:
                below, branch = level.branches.any(axis=0), level.branches.argmax(axis=0)
                likely, preferred = level.calibration(level.scorer(level.inputs(part)))
                probabilities[batch] *= np.where(below, likely[:, branch], 1)
                preferences[batch] *= np.where(below, preferred[:, branch], 1)
        best = preferences.argmax(axis=1)
        return Predictions(self.classes, probabilities, best, chosen(preferences, self.exclusive), novelty)

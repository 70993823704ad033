"""What is evaluated, and what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Bools, Features, Indices, Reals
from outcrop.classification.learning.model import Predictions

FeatureSource = Callable[[Indices], Features]
"""Given a trial's training rows, the features of all images. Whatever it fits, it fits on those rows alone."""


@dataclass(frozen=True)
class Progress:
    trial_done: Callable[[], None] = lambda: None
    checkpoint: Callable[[], None] = lambda: None
    """Called often. It may raise, to stop the evaluation."""


@dataclass(frozen=True)
class HeldOut:
    """What the first round's classifiers said of the images that they had not seen."""

    rows: Indices
    truth: Bools
    predictions: Predictions


@dataclass(frozen=True)
class Ranking:
    """The first round's queries, each with its first results."""

    rows: Indices
    found: Indices
    """-1 where there were too few."""
    precision: Reals


@dataclass(frozen=True)
class Result:
    scores: dict[str, float]
    """Over all the scored images of a round, averaged over the rounds."""
    part_scores: dict[str, list[float]]
    """The same within each fold, or each part of a given test set."""
    main_score: str
    class_scores: dict[str, Reals]
    descriptions: tuple[str, ...]
    """What was trained in each trial."""
    held_out: HeldOut | None = None
    ranking: Ranking | None = None

    @property
    def spread(self) -> dict[str, float]:
        """The standard deviation over the parts."""
        return {name: float(np.std(v, ddof=min(1, len(v) - 1))) for name, v in self.part_scores.items()}


def by_name(tables: Sequence[dict[str, float]]) -> dict[str, list[float]]:
    return {name: [table[name] for table in tables] for name in tables[0]}

"""What every kind of classifier is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from outcrop.classification.learning.arrays import Bools, Indices, Reals, class_f1
from outcrop.classification.learning.folds import inner_folds, splits
from outcrop.classification.learning.inputs import Block
from outcrop.classification.learning.scorers import Linear, Scorer
from outcrop.vectors import Floats

Setting = TypeVar("Setting")
_ENOUGH_HELD_OUT = 2500


@dataclass(frozen=True)
class Problem:
    x: Floats
    targets: Bools
    """Examples x classes. If `exclusive`, each row has one class."""
    groups: Indices
    exclusive: bool
    blocks: tuple[Block, ...]
    hints: tuple[Linear, ...] = ()
    """Scores that needed no examples: the likeness of an image to each class's name."""
    seed: int = 0
    checkpoint: Callable[[], None] = lambda: None
    """Called between steps. It may raise, to stop the training."""

    def subset(self, rows: Indices) -> "Problem":
        return replace(self, x=self.x[rows], targets=self.targets[rows], groups=self.groups[rows])

    def folds(self, count: int) -> Indices:
        return inner_folds(self.targets, self.groups, count, self.seed)


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    description: str
    held_out: Reals
    """Scores of examples by classifiers that did not see them, for calibration."""
    held_out_targets: Bools


def choose(
    problem: Problem, settings: Sequence[Setting], score: Callable[[Setting, Indices, Indices], Reals], folds: int = 3
) -> tuple[Setting, Reals, Bools]:
    """The first setting with the best macro-F1 on inner folds, its held-out scores, and their targets.

    `score` trains with a setting on the first rows and scores the second.
    """
    fold_of = problem.folds(folds)
    held = np.zeros(len(fold_of), bool)
    scores = np.zeros((len(settings), *problem.targets.shape), np.float32)
    for training, test in splits(fold_of):
        for index, setting in enumerate(settings):
            problem.checkpoint()
            scores[index, test] = score(setting, training, test)
        held[test] = True
        if held.sum() >= _ENOUGH_HELD_OUT:
            break
    scores, targets = scores[:, held], problem.targets[held]
    best = int(np.argmax([class_f1(targets, _top(tried, targets)).mean() for tried in scores]))
    return settings[best], scores[best], targets


def _top(scores: Reals, targets: Bools) -> Bools:
    """As many of each row's best classes as it has labels."""
    return (-scores).argsort(axis=1).argsort(axis=1) < targets.sum(axis=1, keepdims=True)

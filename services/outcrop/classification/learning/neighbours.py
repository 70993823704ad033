"""Nearest neighbours."""

import numpy as np

from outcrop.classification.learning.arrays import Indices, Reals, in_batches
from outcrop.classification.learning.problem import Fit, Problem, choose
from outcrop.classification.learning.scorers import Neighbours
from outcrop.vectors import unit


def fit_neighbours(problem: Problem) -> Fit:
    """The number of neighbours is chosen on inner folds."""
    examples = unit(problem.x)

    def score(count: int, training: Indices, test: Indices) -> Reals:
        scorer = Neighbours(examples[training], problem.targets[training], count)
        return np.concatenate([scorer(examples[test[batch]]) for batch in in_batches(len(test))])

    count, held_out, targets = choose(problem, (7, 15, 3, 1), score, folds=5)
    return Fit(Neighbours(examples, problem.targets, count), f"{count} nearest neighbours", held_out, targets)

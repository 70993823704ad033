"""Whether configurations really differ: Friedman's test and Nemenyi's, as Demšar (2006) describes them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from outcrop.classification.learning.arrays import Reals

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    mean_ranks: Reals
    """1 is best."""
    friedman_statistic: float
    friedman_p: float
    critical_difference: float
    """Mean ranks that lie further apart differ at the 5% level."""
    nemenyi_p: Reals
    """Configurations x configurations."""


def compare(scores: ArrayLike) -> Comparison:
    """`scores` is configurations x folds, at least two of each; more is better."""
    ranks = stats.rankdata(-np.asarray(scores, float).round(12), axis=0)
    count, folds = ranks.shape
    means, middle = ranks.mean(axis=1), (count + 1) / 2
    # This form allows for ties and, unlike SciPy's function, for only two configurations.
    variation = np.square(ranks - middle).sum()
    statistic = float((count - 1) * folds**2 * np.square(means - middle).sum() / variation) if variation else 0.0
    error = np.sqrt(count * (count + 1) / (12 * folds))
    ranges = stats.studentized_range(count, np.inf)
    return Comparison(
        mean_ranks=means,
        friedman_statistic=statistic,
        friedman_p=float(stats.chi2.sf(statistic, count - 1)),
        critical_difference=float(ranges.ppf(1 - LEVEL) * error),
        nemenyi_p=ranges.sf(np.abs(means[:, None] - means) / error),
    )

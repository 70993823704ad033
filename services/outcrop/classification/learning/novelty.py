"""Whether an image is unlike everything that a classifier was trained on."""

import numpy as np

from outcrop.classification.learning.arrays import Bools, Features, Indices, in_batches, rows_of
from outcrop.classification.learning.folds import thinned
from outcrop.classification.learning.inputs import fit_inputs
from outcrop.classification.learning.kernels import squared_distances
from outcrop.classification.learning.model import Novelty

_MOST_EXAMPLES = 3000
_QUANTILE, _MARGIN = 0.99, 1.05


def fit_novelty(features: Features, targets: Bools, groups: Indices, seed: int) -> Novelty:
    """The limit lies just past the distance within which nearly every example finds one of another group."""
    kept = thinned(targets, _MOST_EXAMPLES, seed)
    features, groups = rows_of(features, kept), groups[kept]
    inputs = fit_inputs(features)
    x = inputs(features)
    if (groups == groups[0]).all():
        groups = np.arange(len(x))
    nearest = [
        np.where(groups[batch, None] == groups, np.inf, squared_distances(x[batch], x)).min(axis=1)
        for batch in in_batches(len(x))
    ]
    # The largest of a few distances says little of the next one.
    margin = _MARGIN + 2 / len(x)
    return Novelty(inputs, x, max(margin * float(np.quantile(np.sqrt(np.concatenate(nearest)), _QUANTILE)), 1e-3))

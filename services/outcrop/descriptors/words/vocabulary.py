"""`words` (Saroop et al., 2017): a k-means vocabulary of local features, and each image's histogram of it."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from outcrop.descriptors.version import Arrays, Encoded, Training, Version
from outcrop.descriptors.words.pyramid import pooling
from outcrop.fitted_spaces import SURF_NOTICE, Words
from outcrop.vectors import Floats, unit

_FEATURES_A_WORD, _MOST_FEATURES = 150, 200_000


def fit(space: Words, training: Training) -> Version:
    features = drawn(
        [sample.raw["descriptors"] for sample in training.samples], _FEATURES_A_WORD * space.size, training.seed
    )
    words, notes = k_means(features.astype(np.float32), space.size, training)
    return Version(space, {"words": words}, notes + (SURF_NOTICE,) * (space.features == "surf"))


def encode(raw: Arrays, space: Words, arrays: Arrays) -> Encoded:
    """A last bin marks an image without features, whose histogram would otherwise have no direction."""
    weights, words = pooling(raw["places"], space.pyramid), arrays["words"]
    counts = np.zeros((len(weights), space.size), np.float32)
    if len(words) and (found := len(raw["descriptors"])):
        nearest = (raw["descriptors"].astype(np.float32) @ words.T - np.square(words).sum(axis=1) / 2).argmax(axis=1)
        counts += weights @ sparse.csr_array(
            (np.ones(found, np.float32), nearest, np.arange(found + 1)), (found, space.size)
        )
    histogram = np.append(counts, not counts.any())
    return Encoded(unit(np.sqrt(histogram) if space.histogram == "root" else histogram))


def drawn(features: Sequence[NDArray], count: int, seed: int) -> NDArray:
    """About `count` features, as many from each image."""
    random = np.random.default_rng(seed)
    share = -(-min(count, _MOST_FEATURES) // len(features))
    return np.concatenate([own[random.permutation(len(own))[:share]] for own in features])


def k_means(features: Floats, count: int, training: Training) -> tuple[Floats, tuple[str, ...]]:
    """`count` centres; or, with a note, the features themselves where no more than that many differ."""
    from sklearn.cluster import KMeans

    training.progress("k-means", 0)
    rows = np.ascontiguousarray(features).view(f"V{features.shape[1] * features.itemsize}").ravel()
    different = features[np.unique(rows, return_index=True)[1]]
    if len(different) < count:
        return different, (f"The images have only {len(different):,} different features for {count:,} words.",)
    start = different[np.random.default_rng(training.seed).permutation(len(different))[:count]]
    with warnings.catch_warnings(action="ignore"):  # that two centres met is harmless
        return KMeans(count, init=start, n_init=1, max_iter=15).fit(features).cluster_centers_, ()

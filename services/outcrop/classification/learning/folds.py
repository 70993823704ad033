"""Dividing examples so that related images stay together and every part sees every class."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from outcrop.classification.learning.arrays import Bools, Indices

NEVER_HELD_OUT = -1


def linked(count: int, *keys: Sequence[Hashable], pairs: Sequence[tuple[int, int]] = ()) -> Indices:
    """A group number for each example. Examples that share a value of any key or form a pair, directly or
    through others, get the same number. An empty value links nothing."""
    pairs = [*pairs, *((row, row) for row in range(count))]
    for values in keys:
        first: dict[Hashable, int] = {}
        pairs += [
            (row, first.setdefault(value, row)) for row, value in enumerate(values) if value not in ("", b"", None)
        ]
    links = sparse.coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def stratified_folds(targets: Bools, groups: Indices, count: int, seed: int) -> Indices:
    """The fold of each example. There are fewer than `count` folds only if there are fewer groups.

    Each group, largest first, joins the fold that holds the least of its classes. Unlike scikit-learn's
    StratifiedGroupKFold, this takes several labels to an example.
    """
    members, group_of = _members(targets, groups)
    shares = members / np.maximum(members.sum(axis=0), 1)
    sizes = np.bincount(group_of)
    shuffled = np.random.default_rng(seed).permutation(len(members))
    # Sizes count only to a power of two, so that another seed gives really different folds.
    order = shuffled[np.argsort(-np.log2(sizes[shuffled]).astype(int), kind="stable")]
    held, load = np.zeros((count, targets.shape[1])), np.zeros(count)
    fold_of = np.empty(len(members), np.intp)
    for group in order:
        fold = fold_of[group] = np.argmin(held @ shares[group] + 1e-15 * load)
        held[fold] += shares[group]
        load[fold] += sizes[group]
    return fold_of[group_of]


def inner_folds(targets: Bools, groups: Indices, count: int, seed: int) -> Indices:
    """Folds for choosing and calibrating, whose training parts lack no class: the examples of a class that lies
    in one fold are never held out. Where that leaves under two classes to score, groups are split, and
    failing that, nothing is held out."""
    for together in (groups, np.arange(len(groups))):
        folds = stratified_folds(targets, together, count, seed)
        confined = groups_per_class(targets, folds) < 2
        folds[np.isin(together, together[targets[:, confined].any(axis=1)])] = NEVER_HELD_OUT
        if targets[folds != NEVER_HELD_OUT].any(axis=0).sum() >= 2:
            return folds
    return np.full_like(groups, NEVER_HELD_OUT)


def splits(folds: Indices) -> Iterator[tuple[Indices, Indices]]:
    """The training rows and the held-out rows of each fold."""
    for fold in np.unique(folds[folds != NEVER_HELD_OUT]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def groups_per_class(targets: Bools, groups: Indices) -> Indices:
    return np.count_nonzero(_members(targets, groups)[0], axis=0)


def thinned(targets: Bools, most: int, seed: int) -> Indices:
    """At most `most` rows, in order. The largest classes give way first, so rare ones keep every example."""
    if len(targets) <= most:
        return np.arange(len(targets))
    rarest = np.where(targets, targets.sum(axis=0), len(targets) + 1).argmin(axis=1)
    shuffled = np.random.default_rng(seed).permutation(len(targets))
    by_class = shuffled[np.argsort(rarest[shuffled], kind="stable")]
    place_in_class = np.arange(len(targets)) - np.searchsorted(rarest[by_class], rarest[by_class])
    return np.sort(by_class[np.argsort(place_in_class, kind="stable")[:most]])


def _members(targets: Bools, groups: Indices) -> tuple[NDArray[np.float64], Indices]:
    """How many examples of each class each group holds, and each example's row in that table."""
    names, group_of = np.unique(groups, return_inverse=True)
    members = np.zeros((len(names), targets.shape[1]))
    rows, classes = np.nonzero(targets)
    np.add.at(members, (group_of[rows], classes), 1)
    return members, group_of

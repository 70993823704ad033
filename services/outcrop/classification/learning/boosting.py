"""RUSBoost (Seiffert et al., 2010): boosted trees, each grown on a sample with as many of one class as of another."""

from typing import Any

import numpy as np
from imblearn.ensemble import RUSBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from outcrop.classification.learning.arrays import Bools, Indices
from outcrop.classification.learning.problem import Fit, Problem, choose
from outcrop.classification.learning.scorers import Linear, Scorer, Sum, Tree
from outcrop.errors import InvalidArgument
from outcrop.vectors import Floats

_TREES, _LEAST_LEAVES, _RATE = 30, 21, 0.1


def fit_rusboost(problem: Problem) -> Fit:
    def boost(rows: Indices | slice) -> Scorer:
        x, targets = problem.x[rows], problem.targets[rows]
        votes = np.eye(targets.shape[1], dtype=np.float32)
        if problem.exclusive:
            return Sum(_trees(x, targets.argmax(axis=1), votes, problem.seed))
        varied = np.flatnonzero(np.ptp(targets.astype(int), axis=0))
        trees = [_trees(x, targets[:, c], np.outer([-1, 1], votes[c]), problem.seed) for c in varied]
        constant = Linear(np.zeros((x.shape[1], len(votes)), np.float32), np.asarray(targets.all(axis=0), np.float32))
        return Sum((constant, *(Sum(label) for label in trees)))

    _, held_out, targets = choose(problem, [None], lambda _, training, test: boost(training)(problem.x[test]))
    return Fit(boost(slice(None)), f"RUSBoost, {_TREES} trees", held_out, targets)


def _trees(x: Floats, classes: Indices | Bools, votes: Floats, seed: int) -> tuple[Tree, ...]:
    """`votes` has a row for each class: what a leaf of that class adds to the scores."""
    # Boosting stops at a tree without errors and at one no better than chance, so trees must be neither whole
    # nor too small to name every class.
    leaves = max(_LEAST_LEAVES, 2 * len(votes))
    learner = DecisionTreeClassifier(max_leaf_nodes=leaves, max_features=min(x.shape[1], 128))
    try:
        boosted = RUSBoostClassifier(learner, n_estimators=_TREES, learning_rate=_RATE, random_state=seed)
        boosted.fit(x, classes.astype(int))
    except ValueError as error:
        raise InvalidArgument(
            "RUSBoost's first tree did no better than chance: it sees only as many examples of each class as the "
            f"smallest has, here {np.bincount(classes).min()}. Label more of that class, or use the classifier auto."
        ) from error
    weights = boosted.estimator_weights_ / boosted.estimator_weights_.sum()
    return tuple(_tree(tree.tree_, votes * w) for tree, w in zip(boosted.estimators_, weights, strict=False))


def _tree(grown: Any, votes: Floats) -> Tree:
    leaf, nodes = grown.children_left < 0, np.arange(grown.node_count)
    return Tree(
        column=np.where(leaf, 0, grown.feature),
        threshold=grown.threshold.copy(),
        left=np.where(leaf, nodes, grown.children_left),
        right=np.where(leaf, nodes, grown.children_right),
        votes=votes[grown.value[:, 0].argmax(axis=1)].astype(np.float32),
    )

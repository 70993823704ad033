"""Support vector machines: one for each pair of classes, or for each label where labels can coincide."""

import numpy as np
from sklearn.svm import SVC

from outcrop.classification.learning.arrays import Bools, Indices, Reals
from outcrop.classification.learning.folds import thinned
from outcrop.classification.learning.kernels import kernel
from outcrop.classification.learning.problem import Fit, Problem, choose
from outcrop.classification.learning.scorers import KernelMachine, Linear, OneVersusOne, Scorer, decode_pairs
from outcrop.vectors import Floats

MAX_EXAMPLES = 8000
"""The kernel matrix grows with the square: beyond this, the largest classes are thinned."""
_MOST_ITERATIONS = 2_000_000


def fit_svm(problem: Problem, kernel_name: str) -> Fit:
    """C is chosen on inner folds."""
    offered = len(problem.x)
    problem = problem.subset(thinned(problem.targets, MAX_EXAMPLES, problem.seed))
    x, classes = problem.x, problem.targets.shape[1]
    # Scaled so that a typical image lies at distance 1 from the mean, whatever the features' units.
    gamma = 1 / (float(np.abs(x).sum() if kernel_name == "intersection" else np.square(x).sum()) / len(x) or 1)
    gram = kernel(kernel_name, x, x, gamma)

    def score(c: float, training: Indices, test: Indices) -> Reals:
        output = _solve(gram[np.ix_(training, training)], problem.targets[training], problem.exclusive, c)
        margins = output(gram[np.ix_(test, training)])
        return decode_pairs(margins, classes) if problem.exclusive else margins

    c, held_out, targets = choose(problem, (3.0, 30.0, 0.5), score)
    output = _solve(gram, problem.targets, problem.exclusive, c)
    used = output.weights.any(axis=1)
    scorer: Scorer = (
        Linear(gamma * x.T @ output.weights, output.bias)
        if kernel_name == "linear"
        else KernelMachine(kernel_name, gamma, x[used], Linear(output.weights[used], output.bias))
    )
    description = f"{kernel_name} SVM, C = {c:g}" + (f", on {len(x):,} of {offered:,}" if len(x) < offered else "")
    return Fit(OneVersusOne(scorer, classes) if problem.exclusive else scorer, description, held_out, targets)


def _solve(gram: Floats, targets: Bools, exclusive: bool, c: float) -> Linear:
    """From a row of the kernel matrix to the margin of each pair, or of each label."""
    machine = SVC(C=c, kernel="precomputed", max_iter=_MOST_ITERATIONS)
    classes = targets.shape[1]
    if exclusive:
        machine.fit(gram, targets.argmax(axis=1))
        owner = targets.argmax(axis=1)[machine.support_]
        weights = np.zeros((len(gram), len(machine.intercept_)), np.float32)
        for pair, (first, second) in enumerate(zip(*np.triu_indices(classes, 1), strict=True)):
            # libsvm keeps, for each support vector, one coefficient against each class but its own.
            weights[machine.support_[owner == first], pair] = machine.dual_coef_[second - 1, owner == first]
            weights[machine.support_[owner == second], pair] = machine.dual_coef_[first, owner == second]
        # scikit-learn turns the signs round when there are two classes.
        sign = -1 if classes == 2 else 1
        return Linear(sign * weights, sign * machine.intercept_.astype(np.float32))
    weights, bias = np.zeros((len(gram), classes), np.float32), np.where(targets[0], 1, -1).astype(np.float32)
    for label in np.flatnonzero(np.ptp(targets.astype(int), axis=0)):
        machine.fit(gram, targets[:, label])
        weights[machine.support_, label], bias[label] = machine.dual_coef_[0], machine.intercept_[0]
    return Linear(weights, bias)

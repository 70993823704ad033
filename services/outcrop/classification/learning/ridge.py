"""Ridge regression on class indicators, and the shrinkage discriminant that follows from it, in closed form.

One factorisation gives both classifiers and the exact predictions of every inner fold, without refitting.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from outcrop.classification.learning.arrays import Bools, Indices, Reals
from outcrop.classification.learning.folds import NEVER_HELD_OUT, splits


@dataclass(frozen=True)
class Solution:
    """Scores are `row @ weights + bias`, for a row of the kernel matrix or of the features."""

    method: str
    weights: Reals
    bias: Reals
    held_out: Reals
    """For the rows that lie in a fold."""


@dataclass(frozen=True)
class _Part:
    """A regression on some of the examples."""

    counts: Reals
    size: int
    errors: Reals
    """Classes x classes: the indicators' product with the residuals."""

    def discriminant(self) -> tuple[Reals, Reals]:
        """The linear map from the regression's outputs to the scores of regularised LDA with equal priors.

        LDA inverts the within-class scatter, and regression the total scatter. They differ by the scatter of the
        class means, whose rank is small, so Woodbury's identity turns one into the other (Hastie et al., 1995).
        """
        inverse = np.linalg.inv(self.errors + np.outer(self.counts, self.counts) / self.size)
        return self.size * inverse, -self.size * (np.diag(inverse) - 1 / self.counts) / 2


def solve_dual(
    gram: Reals, targets: Bools, folds: Indices, penalties: Sequence[float], lda: bool
) -> Iterator[Solution]:
    """For a kernel matrix. The cost grows with the cube of the examples."""
    y, tests = targets.astype(float), [test for _, test in splits(folds)]
    for penalty in penalties:
        matrix = gram.astype(float)
        matrix.flat[:: len(y) + 1] += penalty
        inverse = linalg.inv(matrix, overwrite_a=True, check_finite=False, assume_a="pos")
        sums = inverse.sum(axis=1)
        bias = sums @ y / sums.sum()
        weights = inverse @ y - np.outer(sums, bias)
        whole = _Part(y.sum(axis=0), len(y), penalty * y.T @ weights)
        parts = []
        for test in tests:
            # The residuals of rows that are left out are their own block of the inverse, solved for their weights.
            block = inverse[np.ix_(test, test)] - np.outer(sums[test], sums[test]) / sums.sum()
            residuals = np.linalg.solve(block, weights[test])
            errors = whole.errors - penalty * weights[test].T @ residuals
            parts.append(
                (test, y[test] - residuals, _Part(whole.counts - y[test].sum(axis=0), len(y) - len(test), errors))
            )
        yield from _solutions(weights, bias, whole, parts, folds, lda)


def solve_primal(x: Reals, targets: Bools, folds: Indices, penalties: Sequence[float], lda: bool) -> Iterator[Solution]:
    """For features. The cost grows in step with the examples."""
    y, tests = targets.astype(np.float32), [test for _, test in splits(folds)]

    def moments(rows: Indices) -> Reals:
        table = np.column_stack([x[rows], np.ones(len(rows), np.float32), y[rows]])
        return (table.T @ table).astype(float)

    def solve(products: Reals, penalty: float) -> tuple[Reals, _Part]:
        end = x.shape[1] + 1
        matrix, right = products[:end, :end].copy(), products[:end, end:]
        matrix.flat[: -1 : end + 1] += penalty
        weights = linalg.solve(matrix, right, overwrite_a=True, check_finite=False, assume_a="pos")
        return weights, _Part(right[-1], int(products[end - 1, end - 1]), products[end:, end:] - right.T @ weights)

    own = [moments(test) for test in tests]
    total = sum(own, moments(np.flatnonzero(folds == NEVER_HELD_OUT)))
    for penalty in penalties:
        parts = []
        for test, products in zip(tests, own, strict=True):
            weights, part = solve(total - products, penalty)
            parts.append((test, x[test] @ weights[:-1].astype(np.float32) + weights[-1], part))
        weights, whole = solve(total, penalty)
        yield from _solutions(weights[:-1], weights[-1], whole, parts, folds, lda)


def _solutions(
    weights: Reals,
    bias: Reals,
    whole: _Part,
    parts: list[tuple[Indices, Reals, _Part]],
    folds: Indices,
    lda: bool,
) -> Iterator[Solution]:
    held_out = np.zeros((2, len(folds), len(bias)), np.float32)
    for test, outputs, part in parts:
        held_out[0, test] = outputs
        if lda:
            turn, shift = part.discriminant()
            held_out[1, test] = outputs @ turn + shift
    yield Solution("ridge", weights, bias, held_out[0, folds != NEVER_HELD_OUT])
    if lda:
        turn, shift = whole.discriminant()
        yield Solution("discriminant", weights @ turn, bias @ turn + shift, held_out[1, folds != NEVER_HELD_OUT])

"""The default classifier: it chooses its spaces, scale weights, kernel and penalty on inner folds.

A view is a weighting of the spaces' scales under a Gaussian kernel, from nearly linear to local. On each view, ridge
regression and the shrinkage discriminant take their best penalty. Their held-out scores are then stacked: blended
with the weights that predict those folds best. That is steadier than one winner, whose lead on a few hundred images
is mostly luck.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from outcrop.classification.learning.arrays import Reals, cross_entropy, in_batches
from outcrop.classification.learning.calibration import blend
from outcrop.classification.learning.folds import NEVER_HELD_OUT, thinned
from outcrop.classification.learning.inputs import Block
from outcrop.classification.learning.kernels import kernel
from outcrop.classification.learning.problem import Fit, Problem
from outcrop.classification.learning.ridge import Solution, solve_dual, solve_primal
from outcrop.classification.learning.scorers import KernelMachine, Linear, Scorer, Sum, weighted
from outcrop.vectors import Floats

MAX_EXACT = 2000
"""Beyond this many examples, the views are chosen on a sample, which then serves as the kernels' landmarks."""
_MOST_LINEAR_COLUMNS = 4096
_FEW = 1000
"""Up to this many examples, every view is tried at every width: it is cheap, and the choice would be unsure."""
_GAMMAS = (0.1, 0.4)
_PENALTIES = (0.1, 0.3, 1, 3)
"""As multiples of gamma, with which the kernel's variation grows."""
_STACKING_PENALTY = 2


@dataclass(frozen=True)
class _View:
    shares: tuple[float, ...]
    """Of the variance, for each block. They sum to 1."""
    gamma: float
    """0 is no kernel, but the features themselves."""

    def column_weights(self, blocks: Sequence[Block]) -> Floats:
        widths = [block.columns.stop - block.columns.start for block in blocks]
        return np.repeat(np.sqrt(self.shares), widths).astype(np.float32)


@dataclass(frozen=True)
class _Member:
    method: str
    view: _View | None
    """None for the likeness to the classes' names, whose `output` takes the features themselves."""
    output: Linear
    held_out: Reals
    weight: float = 1

    @property
    def influence(self) -> float:
        return self.weight * (float(self.held_out.std(axis=0).mean()) + 1e-12 if len(self.held_out) else 1)


def fit_auto(problem: Problem) -> Fit:
    sample = problem.subset(thinned(problem.targets, MAX_EXACT, problem.seed))
    search = _Search(sample, None)
    members = _explore(search, problem.blocks)
    if len(sample.x) < len(problem.x):
        heaviest = _totals([(member.view, member.influence) for member in members if member.view])
        views = [view for view, _ in heaviest.most_common(1)] or [
            _View(_even(problem.blocks, problem.blocks), _GAMMAS[0])
        ]
        if problem.x.shape[1] <= _MOST_LINEAR_COLUMNS:
            # Landmarks blur what a plane can tell exactly, and many examples place a plane well.
            views.append(_View(_scale_weights(members) or views[0].shares, 0))
        search = _Search(problem, sample.x)
        members = search.stack([member for view in views for member in search.members(view)])
    held_out = np.sum([member.weight * member.held_out for member in members], axis=0)
    return Fit(_scorer(members, sample), _describe(members, problem.blocks), held_out, search.targets)


def _explore(search: "_Search", blocks: Sequence[Block]) -> list[_Member]:
    """Everything together settles the kernel's width. Each space and each scale is then tried alone, and last the
    mixture of scales that their stack suggests."""
    subsets = [blocks, *([b for b in blocks if b.space == one.space] for one in blocks), *([b] for b in blocks)]
    even, *others = dict.fromkeys(_even(blocks, subset) for subset in subsets)
    if not len(search.targets):
        # With one example a class there is nothing to choose by.
        return search.members(_View(even, _GAMMAS[0]))[:1]
    tried = {gamma: search.members(_View(even, gamma)) for gamma in _GAMMAS}
    gammas = sorted(tried, key=lambda gamma: min(search.loss(member.held_out) for member in tried[gamma]))
    gammas = gammas if len(search.targets) <= _FEW else gammas[:1]
    members = [member for own in tried.values() for member in own]
    members += [member for shares in others for gamma in gammas for member in search.members(_View(shares, gamma))]
    if others:
        members += search.members(_View(_scale_weights(search.stack(members)) or even, gammas[0]))
    return search.stack(members)


class _Search:
    """Candidates on one set of inner folds. Without landmarks, the kernel is exact."""

    def __init__(self, problem: Problem, landmarks: Floats | None) -> None:
        self._problem, self._landmarks = problem, landmarks
        self._folds = problem.folds(10 if landmarks is None else 5)
        held = self._folds != NEVER_HELD_OUT
        self.targets = problem.targets[held]
        self._scored = self.targets, problem.exclusive, problem.targets.mean(axis=0)
        self._hints = [_Member("class names", None, hint, hint(problem.x)[held]) for hint in problem.hints]

    def members(self, view: _View) -> list[_Member]:
        """Each method with its best penalty."""
        self._problem.checkpoint()
        solutions = list(self._solutions(view))
        return [
            _Member(
                f"{'kernel' if view.gamma else 'linear'} {method}", view, Linear(best.weights, best.bias), best.held_out
            )
            for method in dict.fromkeys(solution.method for solution in solutions)
            for best in [min((s for s in solutions if s.method == method), key=lambda s: self.loss(s.held_out))]
        ]

    def loss(self, scores: Reals) -> float:
        if not len(scores):
            return 0
        (slope,), bias = blend(scores[None], *self._scored)
        return float(cross_entropy(slope * scores + bias, self.targets, self._problem.exclusive).sum())

    def stack(self, members: list[_Member]) -> list[_Member]:
        """Those that earn a weight."""
        if not len(self.targets):
            return members[:1]
        members = members + self._hints
        weights, _ = blend(np.array([member.held_out for member in members]), *self._scored, _STACKING_PENALTY)
        stacked = [replace(member, weight=float(weight)) for member, weight in zip(members, weights, strict=True)]
        most = max(member.influence for member in stacked)
        return [member for member in stacked if member.influence > 0.02 * most] or members[:1]

    def _solutions(self, view: _View) -> Iterator[Solution]:
        """The weights apply to a row of the view's kernel with the landmarks, or else with the examples."""
        problem, column_weights = self._problem, view.column_weights(self._problem.blocks)
        if not view.gamma:
            for found in solve_primal(
                problem.x * column_weights, problem.targets, self._folds, (0.3, 3, 30), problem.exclusive
            ):
                yield replace(found, weights=column_weights[:, None] * found.weights)
            return
        x, penalties = weighted(problem.x, column_weights), [view.gamma * penalty for penalty in _PENALTIES]
        if self._landmarks is None:
            gram = kernel("gaussian", x, x, view.gamma)
            yield from solve_dual(gram, problem.targets, self._folds, penalties, problem.exclusive)
            return
        # Nyström's method: coordinates in which products approximate the kernel.
        landmarks = weighted(self._landmarks, column_weights)
        among = kernel("gaussian", landmarks, landmarks, view.gamma).astype(float) + 1e-3 * np.eye(len(landmarks))
        whitening = linalg.inv(linalg.cholesky(among), assume_a="upper triangular").astype(np.float32)
        rows = [kernel("gaussian", x[batch], landmarks, view.gamma) for batch in in_batches(len(x))]
        middle = rows[0].mean(axis=0)  # Centred, their sums of products fit single precision.
        coordinates = np.concatenate([(row - middle) @ whitening for row in rows])
        for found in solve_primal(coordinates, problem.targets, self._folds, penalties[1::2], problem.exclusive):
            weights = whitening @ found.weights
            yield replace(found, weights=weights, bias=found.bias - middle @ weights)


def _scorer(members: list[_Member], sample: Problem) -> Scorer:
    """The members on one view fold into one machine."""
    parts: list[Scorer] = []
    for view in dict.fromkeys(member.view for member in members):
        own = [member for member in members if member.view == view]
        output = Linear(
            np.sum([member.weight * member.output.weights for member in own], axis=0).astype(np.float32),
            np.sum([member.weight * member.output.bias for member in own], axis=0).astype(np.float32),
        )
        parts.append(
            KernelMachine("gaussian", view.gamma, sample.x, output, view.column_weights(sample.blocks))
            if view and view.gamma
            else output
        )
    return Sum(tuple(parts))


def _even(blocks: Sequence[Block], used: Sequence[Block]) -> tuple[float, ...]:
    return tuple((block in used) / len(used) for block in blocks)


def _scale_weights(members: list[_Member]) -> tuple[float, ...]:
    shares = np.sum([member.influence * np.array(member.view.shares) for member in members if member.view], axis=0)
    return tuple((shares / shares.sum()).tolist()) if shares.ndim else ()


def _totals(amounts: Sequence[tuple]) -> Counter:
    totals: Counter = Counter()
    for key, amount in amounts:
        totals.update({key: amount})
    return totals


def _describe(members: list[_Member], blocks: Sequence[Block]) -> str:
    methods = _totals([(member.method, member.influence) for member in members])
    scales: dict[str, list[str]] = {}
    for block, share in zip(blocks, _scale_weights(members), strict=False):
        scales.setdefault(block.space, []).append(f"{share:.0%}")
    used = ", ".join(f"{method} {amount / methods.total():.0%}" for method, amount in methods.most_common())
    return "; ".join([f"auto: {used}", *(f"{space} {' + '.join(own)}" for space, own in scales.items())])

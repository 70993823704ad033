"""From a classifier's scores to probabilities, and from those to a choice that is fair to rare classes."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from outcrop.classification.learning.arrays import Bools, Reals, class_f1, log_sigmoid, log_softmax
from outcrop.classification.learning.model import Calibration, chosen

# How far the choice makes up for a class's rarity: 0 takes the likeliest class, and 1 would take all as equally common.
_ALLOWANCES = (0, 0.1, 0.2, 0.35, 0.5)


def calibrate(scores: Reals, targets: Bools, exclusive: bool, shares: Reals) -> Calibration:
    """Fits on held-out `scores`. `shares` is how common each class was in training."""
    (slope,), bias = blend(scores[None], targets, exclusive, shares)
    slopes = np.full(len(shares), slope)
    if not exclusive:
        for label in np.flatnonzero(np.minimum(targets.sum(axis=0), (~targets).sum(axis=0)) >= 5):
            own = slice(label, label + 1)
            slopes[own], bias[own] = blend(scores[None, :, own], targets[:, own], False, shares[own])
    plain = Calibration(exclusive, slopes.astype(np.float32), bias.astype(np.float32), np.zeros(0, np.float32))
    tried = [replace(plain, allowance=(-a * np.log(shares)).astype(np.float32)) for a in _ALLOWANCES]
    # The F1 that the probabilities lead one to expect is far steadier than the one that these few labels give.
    expected = tried[0](scores)[0]
    return max(tried, key=lambda option: class_f1(expected, chosen(option(scores)[1], exclusive)).mean())


def blend(scores: Reals, targets: Bools, exclusive: bool, shares: Reals, penalty: float = 0) -> tuple[Reals, Reals]:
    """The weights, none negative, and the bias that make the likeliest logits of classifiers x examples x classes.

    With one classifier this is temperature scaling. The bias follows each class's share, so it has no freedom to
    fit a small class's few examples. `penalty` spreads the weight over classifiers that do about as well.
    """
    # A class with no held-out example would only teach that rare classes are never right.
    scored = targets.any(axis=0) | (not exclusive)
    scores, targets = scores[:, :, scored], targets[:, scored]
    if exclusive:
        scores = scores - scores.mean(axis=2, keepdims=True)
    spread = scores.std(axis=(1, 2)) + 1e-12
    rarity = np.stack([np.log(shares), np.ones(len(shares))])
    flat = (scores / spread[:, None, None]).reshape(len(scores), -1).astype(float)
    # Platt's smoothing: a few examples, all classified rightly, must not give certainty.
    doubt = 1 / (len(targets) + 2)
    wanted = targets * (1 - doubt) + ~targets * doubt / max(1, targets.shape[1] - 1)

    def objective(point: Reals) -> tuple[float, Reals]:
        weights, terms = point[:-2], point[-2:]
        logits = (weights @ flat).reshape(targets.shape) + terms @ rarity[:, scored]
        logs = log_softmax(logits) if exclusive else log_sigmoid(logits)
        loss = -(wanted * logs).sum() - (0 if exclusive else ((1 - wanted) * (logs - logits)).sum())
        error = np.exp(logs) - wanted
        pulls = np.append(np.full(len(weights), penalty), [1, 1e-3])
        gradient = np.append(flat @ error.ravel(), rarity[:, scored] @ error.sum(axis=0)) + pulls * point
        return (loss + (pulls * point**2).sum() / 2) / len(targets), gradient / len(targets)

    start = np.append(np.full(len(scores), 2 / len(scores)), [0, 0])
    bounds = [(1e-3 if len(scores) == 1 else 0, None)] * len(scores) + [(None, None)] * 2
    point = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    return point[:-2] / spread, point[-2:] @ rarity

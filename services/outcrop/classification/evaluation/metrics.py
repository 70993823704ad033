"""Scores of predicted labels against true ones, both as images x classes. All are fractions of 1."""

import numpy as np

from outcrop.classification.learning.arrays import Bools, Indices, Reals, class_f1

_CONFIDENCE_BINS = 10


def one_truth(targets: Bools, chosen: Bools) -> Bools:
    """Where an image has several labels but is given one class, any of them is right."""
    hit = targets & chosen
    first = np.arange(targets.shape[1]) == targets.argmax(axis=1)[:, None]
    return np.where(hit.any(axis=1, keepdims=True), hit, first)


def class_scores(truth: Bools, chosen: Bools) -> dict[str, Reals]:
    hits = (truth & chosen).sum(axis=0)
    return {
        "precision": hits / np.maximum(chosen.sum(axis=0), 1),
        "recall": hits / np.maximum(truth.sum(axis=0), 1),
        "f1": class_f1(truth, chosen),
    }


def overall_scores(truth: Bools, chosen: Bools) -> dict[str, float]:
    """Accuracy counts an image only if all its labels are right. As in scikit-learn, macro averages leave out the
    classes that are neither present nor predicted."""
    scores = {"accuracy": float((truth == chosen).all(axis=1).mean())}
    for average, weights in ("macro", (truth | chosen).any(axis=0)), ("weighted", truth.sum(axis=0)):
        for name, values in class_scores(truth, chosen).items():
            scores[f"{average}_{name}"] = float(np.average(values, weights=weights))
    return scores


def confusion(truth: Bools, chosen: Bools) -> Indices:
    """True x predicted. Off the diagonal: images that lack the row's true label and wrongly have the column's."""
    missed, wrong = (truth & ~chosen).astype(float), (chosen & ~truth).astype(float)
    return (missed.T @ wrong + np.diag((truth & chosen).sum(axis=0))).astype(np.intp)


def calibration_error(confidence: Reals, right: Bools) -> float:
    """The mean gap between confidence and accuracy, over ten equal ranges of confidence."""
    bins = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))

"""Where a person's time helps a classifier most."""

from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Bools, Features, Indices, rows_of
from outcrop.classification.learning.kernels import squared_distances
from outcrop.classification.learning.model import Model, Predictions

_CANDIDATES_PER_SUGGESTION = 20


@dataclass(frozen=True)
class Suggestion:
    row: int
    label: str
    """What the classifier takes the image for."""
    confidence: float
    reason: str


def to_label_next(model: Model, unlabelled: Features, limit: int) -> list[Suggestion]:
    """Images that the model is unsure of or finds unknown, each unlike the ones before it."""
    predictions = model.predict(unlabelled)
    if model.exclusive:
        runner_up, best = np.sort(predictions.probabilities, axis=1)[:, -2:].T
        margin = best - runner_up
    else:
        margin = np.abs(2 * predictions.probabilities - 1).min(axis=1)
    doubt = np.where(predictions.unknown, 1, 1 - margin)
    candidates = np.argsort(-doubt, kind="stable")[: limit * _CANDIDATES_PER_SUGGESTION]
    x = model.novelty.inputs(rows_of(unlabelled, candidates))
    # Capped, or the oddest images would always win over doubtful ones from the bulk of the archive.
    apart = np.minimum(predictions.novelty[candidates], 1)
    suggestions = []
    for _ in range(min(limit, len(candidates))):
        pick = int(np.argmax((doubt[candidates] + 1e-6) * apart))
        row = int(candidates[pick])
        apart = np.minimum(apart, np.sqrt(squared_distances(x, x[pick : pick + 1])[:, 0]) / model.novelty.limit)
        apart[pick] = -1
        suggestions.append(Suggestion(row, *predictions.labels(row)[0], _why_unsure(predictions, row, model.exclusive)))
    return suggestions


def probably_wrong(held_out: Predictions, targets: Bools, limit: int) -> list[Suggestion]:
    """Labels that a model which never saw the image contradicts, the least believable first.

    As in confident learning (Northcutt et al., 2021), a rival class counts only if it is as likely as it is, on
    average, for its own examples. So two classes that are merely hard to tell apart raise few alarms.
    """
    likely = held_out.probabilities
    usual = (likely * targets).sum(axis=0) / np.maximum(targets.sum(axis=0), 1)
    own, rivals = np.where(targets, likely, np.inf), np.where(targets, 0, likely)
    weakest, rival = own.argmin(axis=1), rivals.argmax(axis=1)
    belief, rival_belief = own.min(axis=1), rivals.max(axis=1)
    # A class that no fold could learn has no probability, which says nothing against its labels.
    suspect = (rival_belief >= np.clip(usual[rival], 0.5, 0.8)) & (belief < rival_belief / 3) & (usual[weakest] > 0)
    rows: Indices = np.flatnonzero(suspect)
    return [
        Suggestion(
            int(row),
            held_out.classes[rival[row]],
            float(rival_belief[row]),
            f"labelled {held_out.classes[weakest[row]]}, which has a probability of {belief[row]:.1%}",
        )
        for row in rows[np.argsort(belief[rows] - rival_belief[rows], kind="stable")][:limit]
    ]


def _why_unsure(predictions: Predictions, row: int, exclusive: bool) -> str:
    likely = predictions.probabilities[row]
    if predictions.novelty[row] > 1:
        return "unlike every labelled image"
    doubted = np.argsort(-likely)[:2] if exclusive else [np.argmin(np.abs(likely - 0.5))]
    return " or ".join(f"{predictions.classes[index]} ({likely[index]:.0%})" for index in doubted)

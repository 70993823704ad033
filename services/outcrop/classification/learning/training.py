"""Trains a classifier for each level of the taxonomy, and calibrates it."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from outcrop.classification.learning.arrays import Bools, Features, rows_of
from outcrop.classification.learning.auto import fit_auto
from outcrop.classification.learning.boosting import fit_rusboost
from outcrop.classification.learning.calibration import calibrate
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.inputs import Inputs, fit_inputs
from outcrop.classification.learning.linear import fit_linear_layer, fit_logistic
from outcrop.classification.learning.model import Level, Model
from outcrop.classification.learning.neighbours import fit_neighbours
from outcrop.classification.learning.novelty import fit_novelty
from outcrop.classification.learning.problem import Fit, Problem
from outcrop.classification.learning.scorers import Linear
from outcrop.classification.learning.svm import fit_svm
from outcrop.classification.learning.taxonomy import lineage
from outcrop.errors import InvalidArgument
from outcrop.vectors import unit

CLASSIFIERS: dict[str, Callable[[Problem], Fit]] = {
    "auto": fit_auto,
    "linear": fit_linear_layer,
    "logistic": fit_logistic,
    "svm-linear": functools.partial(fit_svm, kernel_name="linear"),
    "svm-quadratic": functools.partial(fit_svm, kernel_name="quadratic"),
    "svm-intersection": functools.partial(fit_svm, kernel_name="intersection"),
    "rusboost": fit_rusboost,
    "knn": fit_neighbours,
}


def parse_classifier(text: str) -> list[str]:
    """One type, or one for each depth of a taxonomy from the top, as in `svm-quadratic/rusboost`."""
    types = [name.strip().lower().replace("_", "-") for name in (text or "auto").split("/")]
    for name in types:
        if name not in CLASSIFIERS:
            raise InvalidArgument(f"There is no classifier type {name[:80]!r}. The types are {', '.join(CLASSIFIERS)}.")
    return types


def train(
    features: Features,
    examples: Examples,
    classifier: str = "auto",
    *,
    seed: int = 0,
    checkpoint: Callable[[], None] = lambda: None,
) -> Model:
    """A class without examples, as a fold may leave one, keeps its column and is never predicted."""
    types = parse_classifier(classifier)
    present = examples.targets.sum(axis=0) > 0
    if present.sum() < 2:
        only = examples.classes[present.argmax()]
        raise InvalidArgument(f"Only the class {only!r} is left to train on. Label more images of the others.")
    levels = []
    for path, branches in _choices(examples, present).items():
        name = types[min(len(path), len(types) - 1)]
        targets = examples.targets.astype(np.float32) @ branches.T > 0
        # An image under two branches of an exclusive choice is an example of each.
        rows, branch = np.nonzero(targets if examples.exclusive else targets.any(axis=1, keepdims=True))
        targets = np.eye(len(branches), dtype=bool)[branch] if examples.exclusive else targets[rows]
        own = rows_of(features, rows)
        inputs = fit_inputs(own, even=name == "auto")
        hints = tuple(_hints(inputs, branches, examples))
        blocks = tuple(inputs.blocks())
        problem = Problem(
            inputs(own), targets, examples.groups[rows], examples.exclusive, blocks, hints, seed, checkpoint
        )
        fit = CLASSIFIERS[name](problem)
        scores, truth = (fit.held_out, fit.held_out_targets) if len(fit.held_out) else (fit.scorer(problem.x), targets)
        calibration = calibrate(scores, truth, examples.exclusive, targets.mean(axis=0))
        levels.append(Level(path[-1] if path else "", branches, inputs, fit.scorer, calibration, fit.description))
    novelty = fit_novelty(features, examples.targets, examples.groups, seed)
    return Model(examples.classes, examples.exclusive, tuple(levels), novelty)


def _choices(examples: Examples, present: Bools) -> dict[tuple[str, ...], Bools]:
    """For each place in the taxonomy where the way divides, children x classes.

    A label that images carry although it has children is a choice beside them: "a map, of no finer kind".
    """
    children: dict[tuple[str, ...], dict[str, Bools]] = {}
    for index in np.flatnonzero(present):
        line = lineage(examples.classes[index], examples.taxonomy)
        for depth, child in enumerate([*line, ""]):
            children.setdefault(line[:depth], {}).setdefault(child, np.zeros_like(present))[index] = True
    return {path: np.array(list(own.values())) for path, own in sorted(children.items()) if len(own) > 1}


def _hints(inputs: Inputs, branches: Bools, examples: Examples) -> Iterator[Linear]:
    """For each scale, the likeness of an image to the names of the classes under each branch."""
    for block in inputs.blocks():
        if block.space in examples.name_vectors and block.space not in inputs.rooted:
            weights = np.zeros((len(inputs.mean), len(branches)), np.float32)
            weights[block.columns] = unit(branches @ examples.name_vectors[block.space]).T
            yield Linear(weights / inputs.factors[:, None], np.zeros(len(branches), np.float32))

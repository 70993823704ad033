"""Which images train and which are scored: stratified folds, or a given split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Bools, Indices
from outcrop.classification.learning.examples import Examples, listed
from outcrop.classification.learning.folds import groups_per_class, splits, stratified_folds
from outcrop.errors import InvalidArgument

DEFAULT_FOLDS, MAX_FOLDS, MAX_REPEATS = 5, 50, 20
_TRAINING = ("train", "training")
_VALIDATION = ("val", "valid", "validation", "dev")
_TEST = ("test", "testing")


@dataclass(frozen=True)
class Trial:
    training: Indices
    test: Indices
    parts: Indices
    """For each test row, the part that it is scored in. A fold is one part; a given test set is cut into several,
    so that its scores have a spread too."""
    seed: int


@dataclass(frozen=True)
class Plan:
    rounds: tuple[tuple[Trial, ...], ...]
    """Within a round, no image is scored twice."""
    description: str
    notes: tuple[str, ...]


def make_plan(examples: Examples, split: Sequence[str] = (), folds: int = 0, repeats: int = 1, seed: int = 0) -> Plan:
    """Follows `split`, one word for each image, unless it is blank or a number of `folds` is asked for."""
    check_folds(folds, repeats)
    words = [word.strip().lower() for word in split]
    if any(words) and not folds:
        return _given_split(examples, words, seed)
    return _cross_validation(examples, folds or DEFAULT_FOLDS, range(seed, seed + repeats))


def check_folds(folds: int, repeats: int = 1) -> None:
    if folds and not 2 <= folds <= MAX_FOLDS:
        raise InvalidArgument(f"The number of folds is {folds}; it must be from 2 to {MAX_FOLDS}.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise InvalidArgument(f"The number of repeats is {repeats}; it must be from 1 to {MAX_REPEATS}.")


def _cross_validation(examples: Examples, folds: int, seeds: range) -> Plan:
    independent = groups_per_class(examples.targets, examples.groups)
    if (independent >= 2).sum() < 2:
        raise InvalidArgument(
            "Scoring needs two classes with two unrelated images each, one to train on and one to test. These have "
            f"one image, or one group of related images: {_classes(examples, independent < 2)}."
        )
    notes = []
    if (independent == 1).any():
        notes.append(
            "These classes have one image or group, so they are never in training when they are tested, and score 0: "
            f"{_classes(examples, independent == 1)}."
        )
    if (scarce := (independent > 1) & (independent < folds)).any():
        notes.append(
            f"These classes have fewer images or groups than the {folds} folds, so some folds test none of them: "
            f"{_classes(examples, scarce)}."
        )
    rounds = tuple(
        tuple(
            Trial(training, test, np.zeros_like(test), seed)
            for training, test in splits(stratified_folds(examples.targets, examples.groups, folds, seed))
        )
        for seed in seeds
    )
    repeated = f", repeated {len(seeds)} times" if len(seeds) > 1 else ""
    return Plan(rounds, f"{len(rounds[0])} stratified folds that keep groups whole{repeated}", tuple(notes))


def _given_split(examples: Examples, words: list[str], seed: int) -> Plan:
    if strange := sorted(set(words) - {*_TRAINING, *_VALIDATION, *_TEST}):
        raise InvalidArgument(
            f"Each image's split must be train, val or test, or all must be blank; found {listed(map(repr, strange))}."
        )
    # Classifiers hold out their own validation rows, so a given validation set trains, unless nothing else can test.
    tested = np.isin(words, _TEST if set(words) & set(_TEST) else _VALIDATION)
    if tested.all() or not tested.any():
        raise InvalidArgument("The split needs both train and test images. To ignore it, give a number of folds.")
    leaking = ~tested & np.isin(examples.groups, examples.groups[tested])
    training, test = np.flatnonzero(~tested & ~leaking), np.flatnonzero(tested)
    notes = []
    if leaking.any():
        notes.append(f"{leaking.sum():,} training images repeat a test image or share its group, and are left out.")
    trained, scored = examples.targets[training].any(axis=0), examples.targets[test].any(axis=0)
    if trained.sum() < 2:
        raise InvalidArgument(
            " ".join([*notes, f"The split leaves nothing to train {_classes(examples, ~trained)} on."])
        )
    if not trained.all():
        notes.append(f"These classes have no training image, and score 0: {_classes(examples, ~trained)}.")
    if not scored.all():
        notes.append(f"These classes have no test image: {_classes(examples, ~scored)}.")
    parts = stratified_folds(examples.targets[test], examples.groups[test], DEFAULT_FOLDS, seed)
    description = f"the given split: {len(training):,} images train and {len(test):,} are scored"
    return Plan(((Trial(training, test, parts, seed),),), description, tuple(notes))


def _classes(examples: Examples, which: Bools | np.bool_) -> str:
    return listed(examples.classes[index] for index in np.flatnonzero(which))

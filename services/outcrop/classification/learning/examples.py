"""People's labels as a table that classifiers can learn from, with a note on whatever is odd about them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from outcrop.classification.learning.arrays import Bools, Indices
from outcrop.classification.learning.taxonomy import Taxonomy, lineage
from outcrop.errors import InvalidArgument
from outcrop.vectors import Floats

MAX_CLASSES = 1000
_SEVERAL_LABELS_SHARE = 0.05
_ANY_IS_RIGHT = "without --several-labels, each trains all of its labels and any of them is right"


@dataclass(frozen=True)
class Examples:
    classes: tuple[str, ...]
    targets: Bools
    """Images x classes."""
    groups: Indices
    exclusive: bool
    """Whether an image is given one class, or every class that fits it."""
    taxonomy: Taxonomy
    notes: tuple[str, ...] = ()
    name_vectors: Mapping[str, Floats] = field(default_factory=dict)
    """For each space that has a text encoder, classes x dimension: the vectors of `name_prompts`."""

    def subset(self, rows: Indices) -> "Examples":
        return replace(self, targets=self.targets[rows], groups=self.groups[rows])

    def labels(self, row: int) -> tuple[str, ...]:
        return tuple(self.classes[index] for index in np.flatnonzero(self.targets[row]))


def make_examples(
    labels: Sequence[Collection[str]],
    groups: Indices | None = None,
    *,
    names: Sequence[str] = (),
    taxonomy: Taxonomy | None = None,
    several_labels: bool | None = None,
) -> Examples:
    """`labels` holds one or more for each image; `names` names the images in messages.

    A label beside one of its descendants is implied, and dropped. Unless `several_labels` decides, images get
    several labels if one example in twenty has several: a stray double label should not change the task.
    """
    taxonomy = dict(taxonomy or {})
    names = names or [f"image {row + 1}" for row in range(len(labels))]
    if bare := [name for name, own in zip(names, labels, strict=True) if not own or not all(own)]:
        raise InvalidArgument(f"Every image needs a label, and these have none: {listed(bare)}.")
    above = {label: set(lineage(label, taxonomy)[:-1]) for label in {*taxonomy, *(x for own in labels for x in own)}}
    labels = [set(own).difference(*(above[label] for label in own)) for own in labels]
    counts = Counter(label for own in labels for label in own)
    _check_classes(counts, len(labels))
    column = {label: index for index, label in enumerate(sorted(counts))}
    targets = np.zeros((len(labels), len(column)), bool)
    for row, own in enumerate(labels):
        targets[row, [column[label] for label in own]] = True

    doubled = [f"{name} ({', '.join(sorted(own))})" for name, own in zip(names, labels, strict=True) if len(own) > 1]
    if several_labels is None:
        several_labels = len(doubled) >= max(2, _SEVERAL_LABELS_SHARE * len(labels))
    notes = []
    if doubled:
        outcome = "an image can be given several" if several_labels else _ANY_IS_RIGHT
        notes.append(f"{len(doubled):,} of {len(labels):,} images have several labels; {outcome}: {listed(doubled)}.")
    if taxonomy and (outside := sorted(set(counts) - {*taxonomy, *taxonomy.values()})):
        notes.append(f"These labels are not in the taxonomy, and go at its top: {listed(outside)}.")
    groups = np.arange(len(labels)) if groups is None else groups
    return Examples(tuple(column), targets, groups, not several_labels, taxonomy, tuple(notes))


def name_prompts(classes: Sequence[str]) -> list[str]:
    return [f"a picture of {label.replace('_', ' ')}." for label in classes]


def listed(items: Iterable[str], most: int = 8) -> str:
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _check_classes(counts: Counter[str], images: int) -> None:
    if not counts:
        raise InvalidArgument("There are no labelled images. Label some of at least two classes.")
    if len(counts) == 1:
        raise InvalidArgument(f"There is only one class, {next(iter(counts))!r}. Label images of at least two.")
    if images == 1:
        raise InvalidArgument("There is only one labelled image. Label at least two, of different classes.")
    if len(counts) > MAX_CLASSES:
        raise InvalidArgument(
            f"There are {len(counts):,} different labels, and the limit is {MAX_CLASSES:,}. "
            f"Are these really classes: {listed(sorted(counts), 3)}?"
        )

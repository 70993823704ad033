"""Figure ids. A picture keeps its id, and the labels that people gave it, from one upload to the next."""

import hashlib
import itertools
from collections.abc import Sequence

import numpy as np

from outcrop.gateway.changes import give_labels
from outcrop.internal.v1.store_pb2 import DocumentRecord, FigureRecord
from outcrop.pictures.signature import log_aspects, signatures
from outcrop.v1.resources_pb2 import Figure

# What a new rendering or compression moves, in grey levels of the signature. Other data in the same axes moves more.
_MOST_DIFFERENCE, _MEAN_DIFFERENCE, _ASPECT = 8, 1.2, 0.02


def retire_figures(record: DocumentRecord) -> None:
    """On a new upload: the figures leave, and what is needed to know them again stays."""
    for figure in record.figures:
        kept = Figure()
        kept.CopyFrom(figure.figure)
        for field in ("text", "predictions"):
            kept.ClearField(field)
        record.former_figures.add(figure=kept, signature=figure.signature)
    del record.figures[:]
    record.document.figure_count = 0


def adopt_figures(record: DocumentRecord, found: Sequence[FigureRecord]) -> None:
    """Makes `found` the document's figures. Former ones that have labels and no successor stay, to be reported."""
    former = list(record.former_figures)
    record.figures.extend(found)
    pairs = _same_pictures(found, former)
    taken = {figure.figure.id for figure in former}
    for number, figure in enumerate(record.figures):
        give_labels(figure, record.given_labels)
        if number in pairs:
            figure.figure.id = former[pairs[number]].figure.id
            figure.figure.labels[:] = former[pairs[number]].figure.labels
            continue
        # From the document and the picture, so that deleting a document and adding it again gives the same ids.
        seed = record.document.id.encode() + figure.signature
        ids = (hashlib.sha256(b"%d:%b" % (copy, seed)).hexdigest()[:16] for copy in itertools.count())
        figure.figure.id = next(candidate for candidate in ids if candidate not in taken)
        taken.add(figure.figure.id)
    matched = set(pairs.values())
    del record.former_figures[:]
    record.former_figures.extend(f for number, f in enumerate(former) if number not in matched and f.figure.labels)
    record.document.figure_count = len(found)


def _same_pictures(found: Sequence[FigureRecord], former: Sequence[FigureRecord]) -> dict[int, int]:
    """The position in `former` of each of `found` that is there. The closest pairs are made first."""
    if not found or not former:
        return {}
    old, old_aspects = signatures(former), log_aspects(former)
    old_means = old.mean(axis=1)
    candidates = []
    for new, (pixels, aspect) in enumerate(zip(signatures(found), log_aspects(found), strict=True)):
        near = np.flatnonzero(
            (abs(old_aspects - aspect) <= _ASPECT) & (abs(old_means - pixels.mean()) <= _MEAN_DIFFERENCE)
        )
        differences = np.abs(old[near] - pixels)
        for position, most, mean in zip(near.tolist(), differences.max(axis=1), differences.mean(axis=1), strict=True):
            if most <= _MOST_DIFFERENCE and mean <= _MEAN_DIFFERENCE:
                other_caption = found[new].figure.caption != former[position].figure.caption
                candidates.append((mean, other_caption, abs(new - position), new, position))
    pairs: dict[int, int] = {}
    used = set()
    for *_, new, position in sorted(candidates):
        if new not in pairs and position not in used:
            pairs[new] = position
            used.add(position)
    return pairs

"""Copies of one picture. Signatures pick the pairs that may be, and their thumbnails decide."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from outcrop.batches import batches
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.pictures.signature import SIDE, log_aspects, signatures
from outcrop.store.blobs import Blobs
from outcrop.store.view import StoredFigure, View

# Beyond what halving a picture and saving it at JPEG quality 60 does to it.
_MOST_DIFFERENCE, _MEAN_DIFFERENCE, _ASPECT, _WORST_MARK = 45, 6, 0.03, 0.3
_NEIGHBOURS = 8
_COARSE = np.cos(np.pi * np.outer(np.arange(5), np.arange(SIDE) + 0.5) / SIDE) / SIDE  # the lowest frequencies


class Copies:
    """Remembers figures, and tells whether another is a copy of one of them."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._figures: list[FigureRecord] = []
        self._aspects: list[float] = []

    def add(self, figure: FigureRecord) -> None:
        self._figures.append(figure)
        self._aspects.append(log_aspects([figure])[0])

    def original_of(self, figure: FigureRecord) -> str | None:
        shaped_alike = np.flatnonzero(np.abs(np.array(self._aspects) - log_aspects([figure])) <= _ASPECT)
        return next(
            (c.figure.id for c in _copies_among(self._blobs, figure, [self._figures[n] for n in shaped_alike])), None
        )


def duplicate_groups(view: View, blobs: Blobs, uid: str, clauses: Sequence[Clause]) -> Iterator[list[StoredFigure]]:
    """Each group with its largest picture first. Only near neighbours are compared, not all pairs."""
    from scipy.cluster.hierarchy import DisjointSet
    from scipy.spatial import KDTree

    ids, keys = [], []
    for batch in batches((stored.record for stored in view.figures(uid, clauses)), 1000):
        ids += [figure.figure.id for figure in batch]
        coarse = _COARSE @ signatures(batch).reshape(-1, SIDE, SIDE) @ _COARSE.T
        coarse[:, 0, 0] /= 4  # compression moves the brightness of a line drawing more than its pattern
        keys.append(np.column_stack([coarse.reshape(len(batch), -1), log_aspects(batch) * 30]))
    if not ids:
        return

    @functools.lru_cache(4096)
    def stored(number: int) -> StoredFigure:
        return view.figures_by_id(uid, [ids[number]], None)[ids[number]]

    points, groups = np.concatenate(keys), DisjointSet(range(len(ids)))
    _, nearest = KDTree(points).query(points, _NEIGHBOURS + 1, eps=0.5, distance_upper_bound=_MEAN_DIFFERENCE / 2)
    for number, neighbours in enumerate(nearest.tolist()):
        for other in neighbours:
            if other < len(ids) and not groups.connected(number, other):
                first, second = stored(number).record, stored(other).record
                if np.ptp(log_aspects([first, second])) <= _ASPECT and any(_copies_among(blobs, first, [second])):
                    groups.merge(number, other)
    members = defaultdict(list)
    for number in range(len(ids)):
        members[groups[number]].append(number)
    for group in members.values():
        if len(group) > 1:
            yield sorted(map(stored, group), key=lambda copy: -copy.record.figure.width)


def _copies_among(blobs: Blobs, figure: FigureRecord, others: Sequence[FigureRecord]) -> Iterator[FigureRecord]:
    differences = np.abs(signatures(others) - signatures([figure]))
    close = (differences.max(axis=1) <= _MOST_DIFFERENCE) & (differences.mean(axis=1) <= _MEAN_DIFFERENCE)
    for number in np.flatnonzero(close).tolist():
        from outcrop.pictures.likeness import worst_difference

        try:
            first, second = blobs.read_span(figure.thumbnail), blobs.read_span(others[number].thumbnail)
        except FileNotFoundError:  # deleted a moment ago
            continue
        if first == second or worst_difference(first, second) <= _WORST_MARK:
            yield others[number]

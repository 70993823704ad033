"""Where in a hit the query lies: exactly, by geometry, or else as the best window."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from outcrop.features import window_boxes, window_vectors
from outcrop.internal.v1.index_pb2 import Match
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.pictures.transport import box_message
from outcrop.search.index.contract import Index
from outcrop.search.points import SPANS, figure_id, point_id, read_spans
from outcrop.search.probes import Probe
from outcrop.store.blobs import Blobs
from outcrop.store.records import read_embedding

_FIRST_TESTED, TESTED = 40, 80  # candidates for a fragment that geometry tests: at first, and if none passes
_CONFIRMED_SCORE = 0.99
_GEOMETRY = ThreadPoolExecutor(4, "geometry")  # OpenCV lets go of the GIL


class Locator:
    def __init__(self, index: Index, uid: str, blobs: Blobs) -> None:
        self._index = index
        self._uid = uid
        self._blobs = blobs

    def confirm(self, pixels: NDArray[np.uint8], candidates: list[int], matches: dict[int, Match]) -> None:
        """Figures that do contain the query go first."""
        from outcrop.search.fragments import Fragment, Placement

        fragment = Fragment(pixels)
        floor = max([_CONFIRMED_SCORE, *(match.score for match in matches.values())])

        def place(figure: FigureRecord) -> Placement | None:
            try:
                return fragment.place_in(self._blobs, figure)
            except FileNotFoundError:  # deleted a moment ago
                return None

        for points in (candidates[:_FIRST_TESTED], candidates[_FIRST_TESTED:]):
            figures = self._spans(points)
            placed = {point: p for point, p in zip(figures, _GEOMETRY.map(place, figures.values()), strict=True) if p}
            for point, (correlation, edges) in placed.items():
                score = floor + (1 - _CONFIRMED_SCORE) * correlation
                matches[point] = Match(figure_id=figure_id(point), score=score, box=box_message(edges))
            if placed:
                return

    def give_windows(self, probe: Probe, matches: list[Match]) -> None:
        figures = self._spans([point_id(match.figure_id) for match in matches])

        def give(match: Match) -> None:
            with contextlib.suppress(FileNotFoundError, KeyError):
                embedding = read_embedding(self._blobs, figures[point_id(match.figure_id)], probe.space.fingerprint)
                if embedding and embedding.window_boxes:
                    best = int((window_vectors(embedding) @ probe.vector[0]).argmax())
                    match.box.CopyFrom(box_message(window_boxes(embedding)[best].tolist()))

        list(self._blobs.map(give, matches))

    def _spans(self, points: list[int]) -> dict[int, FigureRecord]:
        fields = self._index.read_field(self._uid, points, SPANS)
        return {point: read_spans(field) for point, field in fields.items()}

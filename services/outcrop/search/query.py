"""Ranks figures: by words, example and feedback in each space, fused, with fragments confirmed by geometry."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.features import Features, scale_vectors, search_vector, window_boxes, window_vectors
from outcrop.internal.v1.index_pb2 import Match, QueryRequest
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.pictures.transport import box_message, to_array
from outcrop.search.index.contract import WORDS, Index, Selection
from outcrop.search.lexical import query_words
from outcrop.search.points import SPANS, figure_id, point_id, read_spans, windows_name
from outcrop.store.blobs import Blobs
from outcrop.store.records import read_embedding
from outcrop.v1.resources_pb2 import Embedding, Image, Space
from outcrop.vectors import Floats, unit

Scores = dict[int, float]

_POOL = 100  # candidates that each part of a fused query puts forward, at least
_FIRST_TESTED, _CONFIRMED = 40, 80  # candidates for a fragment that geometry tests: at first, and if none passes
_CONFIRMED_SCORE = 0.99
_GEOMETRY = ThreadPoolExecutor(4, "geometry")  # OpenCV lets go of the GIL
_BAD_WEIGHT = 0.5
# BM25 and CLIP's cosine are both roughly log-odds. A cosine of 0.015 is worth one of BM25's; in a small archive,
# where no word is rare, the best textual match still gains 0.06.
_WORD_WEIGHT, _LEAST_BEST_WORDS = 0.015, 0.06


@dataclass(frozen=True)
class _Probe:
    """One vector of a query, and the named vector that it meets."""

    space: Space
    name: str
    vector: Floats
    euclidean: bool = False


class Query:
    def __init__(
        self, request: QueryRequest, index: Index, blobs: Blobs, features: Features, timeout: float | None
    ) -> None:
        self._request = request
        self._index = index
        self._blobs = blobs
        self._features = features
        self._timeout = timeout
        left_out = [*request.bad, *([request.figure] if request.HasField("figure") else [])]
        self._selection = Selection(request.filter, without=[point_id(f.figure.id) for f in left_out])
        self._fragment_probe: _Probe | None = None

    def run(self) -> list[Match]:
        request = self._request
        if request.text and not any(space.has_text for space in request.spaces):
            raise InvalidArgument(f"The space {request.spaces[0].name} has no text encoder. Search it by example.")
        probes = [probe for space in request.spaces if (probe := self._probe(space))]
        # Of the same length for every page, so that a confirmed figure cannot turn up on a later one.
        limit = max(request.limit, _CONFIRMED) if request.region else request.limit
        scores = self._fused(probes, limit) if len(probes) > 1 or request.text else self._nearest(probes[0], limit)
        matches = {point: Match(figure_id=figure_id(point), score=score) for point, score in scores.items()}
        if request.region:
            self._confirm(_best(scores, _CONFIRMED), matches)
        elif self._fragment_probe and not (request.text or request.good or request.bad):
            # An uploaded picture may have been cut from a larger one, whether or not its sender knows.
            self._confirm(list(self._nearest(self._fragment_probe, _CONFIRMED)), matches)
        ranked = sorted(matches.values(), key=lambda match: (-match.score, match.figure_id))[: request.limit]
        if probes and probes[0].vector.ndim == 2:
            self._locate_windows(probes[0], [match for match in ranked if not match.HasField("box")])
        return ranked

    def _probe(self, space: Space) -> _Probe | None:
        """Rocchio's query: the mean of the good examples, moved away from the bad ones, plus the words."""
        request = self._request
        examples = [self._stored(figure, space) for figure in request.good]
        region = request.region and not space.raw_fingerprint  # a fitted space compares a region with whole figures
        if described := request.described.get(space.fingerprint):
            if not described.values:
                return _Probe(space, windows_name(space.fingerprint), window_vectors(described))
            examples.append(described)
        elif request.HasField("figure"):
            examples.append(self._stored(request.figure, space))
        elif request.HasField("pixels") and not request.region:
            examples.append(self._features.of_image(Image(pixels=request.pixels), space, timeout=self._timeout))
            if not self._fragment_probe and space.has_text:
                self._fragment_probe = _Probe(
                    space, windows_name(space.fingerprint), unit(scale_vectors(examples[-1])[:1])
                )
        good = [search_vector(example) for example in examples]
        if region:
            good.append(self._features.of_fragment(Image(pixels=request.pixels), space, self._timeout))
        words = request.text and space.has_text
        if not good and not words:
            return None

        euclidean = any(example.euclidean for example in examples)
        vector = np.mean(good, axis=0) if good else np.zeros(space.dimension, np.float32)
        if request.bad:
            bad = np.mean([search_vector(self._stored(figure, space)) for figure in request.bad], axis=0)
            vector = vector + _BAD_WEIGHT * (vector * euclidean - bad)
        if words:
            # Cosines between pictures spread wider than those between a text and pictures.
            vector = self._features.of_texts([request.text], space, timeout=self._timeout)[0] + vector * (
                0.5 if good else 0.2
            )
        if region:
            return _Probe(space, windows_name(space.fingerprint), unit(vector)[None])
        return _Probe(space, space.fingerprint, vector if euclidean else unit(vector), euclidean)

    def _fused(self, probes: list[_Probe], limit: int) -> Scores:
        """Every part scores every part's candidates, so that none is missed for being absent from one list."""
        pool = max(limit, _POOL)
        words = query_words(self._request.text)
        uid = self._request.collection_uid
        by_words = self._index.nearest(uid, WORDS, words, self._selection, pool) if words else {}
        by_space = [self._nearest(probe, pool) for probe in probes]
        candidates = set(by_words).union(*by_space)
        for probe, scores in zip(probes, by_space, strict=True):
            if missing := candidates - scores.keys():
                scores.update(self._nearest(probe, len(missing), Selection(only=missing)))
        if len(by_words) == pool and (missing := candidates - by_words.keys()):
            by_words.update(self._index.nearest(uid, WORDS, words, Selection(only=missing), len(missing)))

        fused = dict.fromkeys(candidates, 0.0)
        by_space = [scores for scores in by_space if scores]
        for scores in by_space:
            # Each space counts alike: its scores are given the mean and spread of the first's.
            values, first = np.array(list(scores.values())), np.array(list(by_space[0].values()))
            gain, least = first.std() / max(values.std(), 1e-9), values.min()
            for point in fused:
                fused[point] += (first.mean() + gain * (scores.get(point, least) - values.mean())) / len(by_space)
        weight = max(_WORD_WEIGHT, _LEAST_BEST_WORDS / max([1e-6, *by_words.values()]))
        return {point: score + weight * by_words.get(point, 0) for point, score in fused.items()}

    def _nearest(self, probe: _Probe, limit: int, selection: Selection | None = None) -> Scores:
        uid = self._request.collection_uid
        found = self._index.nearest(uid, probe.name, probe.vector, selection or self._selection, limit)
        return {point: 1 / (1 + abs(distance)) for point, distance in found.items()} if probe.euclidean else found

    def _confirm(self, candidates: list[int], matches: dict[int, Match]) -> None:
        """Figures that do contain the query go first."""
        from outcrop.search.fragments import Fragment, Placement

        fragment = Fragment(to_array(self._request.pixels))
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

    def _locate_windows(self, probe: _Probe, matches: list[Match]) -> None:
        figures = self._spans([point_id(match.figure_id) for match in matches])
        for match in matches:
            with contextlib.suppress(FileNotFoundError, KeyError):
                embedding = read_embedding(self._blobs, figures[point_id(match.figure_id)], probe.space.fingerprint)
                if embedding and embedding.window_boxes:
                    best = int((window_vectors(embedding) @ probe.vector[0]).argmax())
                    match.box.CopyFrom(box_message(window_boxes(embedding)[best].tolist()))

    def _spans(self, points: list[int]) -> dict[int, FigureRecord]:
        fields = self._index.read_field(self._request.collection_uid, points, SPANS)
        return {point: read_spans(field) for point, field in fields.items()}

    def _stored(self, figure: FigureRecord, space: Space) -> Embedding:
        embedding = read_embedding(self._blobs, figure, space.fingerprint)
        if not embedding or not embedding.values:
            raise FailedPrecondition(f"The figure {figure.figure.id} has no vector in the space {space.name}.")
        return embedding


def _best(scores: Scores, count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]

"""Ranks figures: by words, example and feedback in each space, fused, with fragments confirmed by geometry."""

from outcrop.errors import InvalidArgument
from outcrop.features import Features
from outcrop.internal.v1.index_pb2 import Match, QueryRequest
from outcrop.pictures.transport import to_array
from outcrop.search.index.contract import Index, Selection
from outcrop.search.locating import TESTED, Locator
from outcrop.search.points import figure_id, point_id
from outcrop.search.probes import Probes
from outcrop.search.ranking import Ranking
from outcrop.store.blobs import Blobs


def answer(request: QueryRequest, index: Index, blobs: Blobs, features: Features, timeout: float | None) -> list[Match]:
    if request.text and not any(space.has_text for space in request.spaces):
        raise InvalidArgument(f"The space {request.spaces[0].name} has no text encoder. Search it by example.")
    left_out = [*request.bad, *([request.figure] if request.HasField("figure") else [])]
    selection = Selection(request.filter, without=[point_id(figure.figure.id) for figure in left_out])
    ranking, locator = Ranking(index, request.collection_uid, selection), Locator(index, request.collection_uid, blobs)
    made = Probes(request, blobs, features, timeout)
    probes = made.by_space
    # Of the same length for every page, so that a confirmed figure cannot turn up on a later one.
    limit = max(request.limit, TESTED) if request.region else request.limit
    fused = len(probes) > 1 or request.text
    scores = ranking.fused(probes, request.text, limit) if fused else ranking.nearest(probes[0], limit)
    matches = {point: Match(figure_id=figure_id(point), score=score) for point, score in scores.items()}
    if request.region:
        locator.confirm(to_array(request.pixels), sorted(scores, key=lambda point: -scores[point])[:TESTED], matches)
    elif made.as_fragment and not (request.text or request.good or request.bad):
        # An uploaded picture may have been cut from a larger one, whether or not its sender knows.
        locator.confirm(to_array(request.pixels), list(ranking.nearest(made.as_fragment, TESTED)), matches)
    ranked = sorted(matches.values(), key=lambda match: (-match.score, match.figure_id))[: request.limit]
    if probes and probes[0].vector.ndim == 2:
        locator.give_windows(probes[0], [match for match in ranked if not match.HasField("box")])
    return ranked

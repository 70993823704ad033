"""SearchService: checks a query, has the search service rank, and turns its ranking into hits from the catalogue."""

import hashlib
import itertools
from collections.abc import Sequence

from outcrop.errors import InvalidArgument, NotFound
from outcrop.features import short_side
from outcrop.fitted_features import require_fitted
from outcrop.fitted_spaces import Grains
from outcrop.gateway import filters, paging
from outcrop.gateway.archive import Archive, find_figures, reader_groups
from outcrop.gateway.collections import named_space
from outcrop.gateway.duplicates import Copies
from outcrop.internal.v1.describing_pb2 import Picture
from outcrop.internal.v1.index_pb2 import Clause, Match, QueryRequest
from outcrop.internal.v1.labelling_pb2 import LabelImageRequest
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.pictures.stored import read_stored
from outcrop.pictures.transport import WHOLE, checked_edges, read_image, to_message
from outcrop.serving.server import Context, time_left
from outcrop.store.facets import term
from outcrop.store.view import Groups, StoredFigure
from outcrop.v1 import search_pb2 as pb
from outcrop.v1.collections_pb2 import Collection
from outcrop.v1.resources_pb2 import Image, Space
from outcrop.v1.search_pb2_grpc import SearchServiceServicer

MAX_QUERY_CHARACTERS, MAX_FEEDBACK, MAX_HITS = 2000, 100, 1000
_MAX_MATCHES = 4 * MAX_HITS  # copies and surplus hits of one document are dropped from them


class Search(SearchServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def Search(self, request: pb.SearchRequest, context: Context) -> pb.SearchResponse:
        _check(request)
        groups, timeout = reader_groups(context), time_left(context)
        collection = self._archive.collection(request.collection)
        size, digest = paging.page_size(request.page_size, 10, 200), _digest(request)
        token_digest, start = paging.position(request.page_token, (digest, 0))
        if token_digest != digest or start < 0:
            raise InvalidArgument("The page token belongs to another query.")
        query = self._query(request, collection, groups, timeout)
        if not query.spaces:
            return pb.SearchResponse()

        wanted = min(start + size + 1, MAX_HITS)  # one more tells whether there is a next page
        # Hits of one document follow one another, so their order must not depend on how deep a page looks.
        query.limit = max(2 * wanted, 200 * bool(request.per_document))
        while True:
            matches = self._archive.index.Query(query, timeout=timeout).matches
            hits = self._hits(request, collection.uid, matches, groups, wanted)
            if len(hits) >= wanted or len(matches) < query.limit or query.limit >= _MAX_MATCHES:
                break
            query.limit = min(4 * query.limit, _MAX_MATCHES)
        items = (((digest, number), hit) for number, hit in enumerate(hits[start:wanted], start + 1))
        page, next_token = paging.take_page(items, size)
        return pb.SearchResponse(hits=page, next_page_token=next_token)

    def _query(
        self, request: pb.SearchRequest, record: CollectionRecord, groups: Groups, timeout: float | None
    ) -> QueryRequest:
        archive, example, uid = self._archive, request.example, record.uid
        query = QueryRequest(collection_uid=uid, text=request.text.strip(), region=example.HasField("box"))
        query.sequence = archive.searchable
        query.spaces.extend(_spaces(record.collection, request.spaces or [Grains.name] * example.HasField("grain")))
        with archive.view() as view:
            query.filter.extend(filters.clauses(view, uid, request.filter, groups))
            query.good.extend(f.record for f in find_figures(view, uid, list(request.good_figure_ids), groups))
            query.bad.extend(f.record for f in find_figures(view, uid, list(request.bad_figure_ids), groups))
            stored = find_figures(view, uid, [example.figure_id], groups)[0] if example.HasField("figure_id") else None
        part, side = checked_edges(example.box) if query.region else WHOLE, short_side(query.spaces)
        if example.HasField("image"):
            query.pixels.CopyFrom(to_message(read_image(example.image, archive.sandbox, side, part)))
        elif stored and query.region:
            pixels = read_stored(archive.blobs, archive.sandbox, stored.document, stored.record, side, part)
            query.pixels.CopyFrom(to_message(pixels))
        elif stored and not example.HasField("grain"):
            query.figure.CopyFrom(stored.record)
        self._describe(example, stored, query, timeout)
        if request.within and query.spaces:
            query.filter.append(self._class_of(request, record, stored, query, timeout))
        return query

    def _describe(
        self, example: pb.Example, stored: StoredFigure | None, query: QueryRequest, timeout: float | None
    ) -> None:
        """Fitted spaces read the example itself, and not its reduced pixels: sizes of grains depend on that."""
        part, grain = (getattr(example, name) if example.HasField(name) else None for name in ("box", "grain"))
        if grain and [space.name.partition("@")[0] for space in query.spaces] not in ([], [Grains.name]):
            raise InvalidArgument("A single grain is sought in the space grains alone.")
        picture = Picture(figure=stored.record, document=stored.document) if stored else Picture(image=example.image)
        for space in query.spaces:
            if space.raw_fingerprint and require_fitted(space) and (example.HasField("image") or part or grain):
                found = self._archive.features.fitted.of_picture(
                    picture, space, part=part, grain=grain, timeout=timeout
                )
                found.ClearField("values" if grain else "window_vectors")
                query.described[space.fingerprint].CopyFrom(found)

    def _class_of(
        self,
        search: pb.SearchRequest,
        record: CollectionRecord,
        stored: StoredFigure | None,
        query: QueryRequest,
        timeout: float | None,
    ) -> Clause:
        classifier = "" if search.within == "kind" else search.within
        if classifier and classifier not in record.collection.active_classifiers:
            raise NotFound(f"There is no active classifier {classifier[:80]!r}. Search within `kind`, or train one.")
        if stored:
            figure = stored.record.figure
            label = figure.predictions[classifier].label if classifier else figure.kind
        else:
            image = Image(pixels=query.pixels) if query.region else search.example.image
            version = record.collection.active_classifiers.get(classifier, 0)
            request = LabelImageRequest(collection=record, image=image, classifier=classifier, version=version)
            label = self._archive.labelling.LabelImage(request, timeout=timeout).predictions[0].label
        return Clause(terms=[term(f"predicted.{classifier}" if classifier else "kind", label)])

    def _hits(
        self, request: pb.SearchRequest, uid: str, matches: Sequence[Match], groups: Groups, wanted: int
    ) -> list[pb.Hit]:
        """The catalogue has the last word: what it has deleted or hidden is no hit, whatever the index still holds."""
        with self._archive.view() as view:
            found = view.figures_by_id(uid, [match.figure_id for match in matches], groups)
        copies = Copies(self._archive.blobs)
        hits: dict[str, pb.Hit] = {}
        grouped: dict[str, list[pb.Hit]] = {}
        for match in matches:
            if not (stored := found.get(match.figure_id)):
                continue
            if not request.keep_duplicates and (first := copies.original_of(stored.record)):
                hits[first].duplicate_ids.append(match.figure_id)
                continue
            group = grouped.setdefault(stored.document.document.id if request.per_document else "", [])
            if len(group) < (request.per_document or wanted):
                hit = pb.Hit(
                    figure=stored.public(), score=match.score, match=match.box if match.HasField("box") else None
                )
                group.append(hits.setdefault(match.figure_id, hit))
                copies.add(stored.record)
        return list(itertools.chain.from_iterable(grouped.values()))


def _check(request: pb.SearchRequest) -> None:
    has_example = request.example.WhichOneof("source")
    if not (request.text.strip() or has_example or request.good_figure_ids):
        raise InvalidArgument("The query is empty. Give words, an example or good figures.")
    if len(request.text) > MAX_QUERY_CHARACTERS:
        raise InvalidArgument(f"The query has {len(request.text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    if not has_example and (request.example.HasField("box") or request.within):
        raise InvalidArgument("A region, or a search within a class, needs an example: an image or a figure.")
    if request.example.HasField("grain"):
        if (
            not has_example
            or request.example.HasField("box")
            or request.text
            or request.good_figure_ids
            or request.bad_figure_ids
        ):
            raise InvalidArgument("A search for a grain takes an image or a figure, and no words, region or feedback.")
        if not (0 <= request.example.grain.x <= 1 and 0 <= request.example.grain.y <= 1):
            raise InvalidArgument("Give the grain's place as x,y: fractions from 0 to 1, from the top left corner.")
    if max(len(request.good_figure_ids), len(request.bad_figure_ids)) > MAX_FEEDBACK:
        raise InvalidArgument(f"Feedback can name {MAX_FEEDBACK} good and {MAX_FEEDBACK} bad figures.")
    if request.per_document < 0:
        raise InvalidArgument("The number of hits per document cannot be negative.")


def _spaces(collection: Collection, names: Sequence[str]) -> list[Space]:
    if not names or not collection.spaces:
        return list(collection.spaces[:1])
    return list({space.fingerprint: space for space in (named_space(collection, name) for name in names)}.values())


def _digest(request: pb.SearchRequest) -> str:
    """Of the query, without its paging."""
    query = pb.SearchRequest()
    query.CopyFrom(request)
    query.page_size, query.page_token = 0, ""
    return hashlib.sha256(query.SerializeToString(deterministic=True)).hexdigest()[:12]

"""FigureService."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from outcrop.documents.page_picture import render_page
from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from outcrop.gateway import filters, paging
from outcrop.gateway.archive import Archive, find_figures, reader_groups
from outcrop.gateway.changes import checked_labels
from outcrop.gateway.duplicates import duplicate_groups
from outcrop.internal.v1.store_pb2 import DocumentRecord
from outcrop.pictures.stored import in_chunks, picture_file
from outcrop.serving.server import Context
from outcrop.store.records import source_span
from outcrop.store.view import Groups, StoredFigure, View
from outcrop.v1 import figures_pb2 as pb
from outcrop.v1.figures_pb2_grpc import FigureServiceServicer
from outcrop.v1.resources_pb2 import Value

MAX_LABELLED, MAX_COUNTED_FIELDS, MAX_THUMBNAILS = 1000, 4, 200
PAGE_SIDE, MAX_PAGE_SIDE = 1600, 4000
_TIME_GROUPS = {"year": "%Y", "month": "%Y-%m"}


class Figures(FigureServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def GetFigure(self, request: pb.GetFigureRequest, context: Context) -> pb.GetFigureResponse:
        return pb.GetFigureResponse(figure=self._find(request.collection, request.id, context).public())

    def ListFigures(self, request: pb.ListFiguresRequest, context: Context) -> pb.ListFiguresResponse:
        uid = self._archive.collection(request.collection).uid
        with self._archive.view() as view:
            clauses = filters.clauses(view, uid, request.filter, reader_groups(context))
            found = view.figures(uid, clauses, paging.position(request.page_token, ("", -1)))
            items = (((f.document.document.id, f.position), f.public()) for f in found)
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListFiguresResponse(figures=page, next_page_token=next_token)

    def GetFigureImage(
        self, request: pb.GetFigureImageRequest, context: Context
    ) -> Iterator[pb.GetFigureImageResponse]:
        archive = self._archive
        document, figure, _ = self._find(request.collection, request.id, context)
        if request.thumbnail:
            media_type, chunks = "image/jpeg", archive.blobs.chunks(figure.thumbnail)
        else:
            media_type, chunks = picture_file(archive.blobs, archive.sandbox, document, figure)
        for chunk in chunks:
            yield pb.GetFigureImageResponse(media_type=media_type, chunk=chunk)
            media_type = ""

    def BatchGetThumbnails(
        self, request: pb.BatchGetThumbnailsRequest, context: Context
    ) -> Iterator[pb.BatchGetThumbnailsResponse]:
        if len(request.ids) > MAX_THUMBNAILS:
            raise InvalidArgument(f"The request names {len(request.ids):,} figures; the limit is {MAX_THUMBNAILS}.")
        uid = self._archive.collection(request.collection).uid
        with self._archive.view() as view:
            found = view.figures_by_id(uid, request.ids, reader_groups(context))

        def read(figure_id: str) -> pb.BatchGetThumbnailsResponse | None:
            with contextlib.suppress(FileNotFoundError):  # its document was deleted a moment ago
                jpeg = self._archive.blobs.read_span(found[figure_id].record.thumbnail)
                return pb.BatchGetThumbnailsResponse(figure_id=figure_id, jpeg=jpeg)
            return None

        yield from filter(None, self._archive.blobs.map(read, [own for own in request.ids if own in found]))

    def GetFigurePage(self, request: pb.GetFigurePageRequest, context: Context) -> Iterator[pb.GetFigurePageResponse]:
        if not 0 <= request.long_side <= MAX_PAGE_SIDE:
            raise InvalidArgument(f"The long side is {request.long_side:,} pixels; it can be up to {MAX_PAGE_SIDE:,}.")
        document, stored, _ = self._find(request.collection, request.id, context)
        with self._archive.blobs.as_file(source_span(document).key) as path:
            page = self._archive.sandbox.run(render_page, path, stored.figure.page, request.long_side or PAGE_SIDE)
        if page is None:
            raise FailedPrecondition("Only the pages of a PDF can be shown. Download the document instead.")
        data, media_type = page
        for chunk in in_chunks(data):
            yield pb.GetFigurePageResponse(media_type=media_type, chunk=chunk)
            media_type = ""

    def SetLabels(self, request: pb.SetLabelsRequest, context: Context) -> pb.SetLabelsResponse:
        if len(request.figures) > MAX_LABELLED:
            raise InvalidArgument(
                f"The request labels {len(request.figures):,} figures; the limit is {MAX_LABELLED:,}."
            )
        collection = self._archive.collection(request.collection)
        labels = {entry.figure_id: checked_labels(entry.labels) for entry in request.figures}
        by_document: dict[str, dict[str, list[str]]] = defaultdict(dict)
        with self._archive.view() as view:
            for document, figure, _ in find_figures(view, collection.uid, list(labels), reader_groups(context)):
                by_document[document.document.id][figure.figure.id] = labels[figure.figure.id]
        for document_id, own in by_document.items():
            self._archive.catalogue.write_document(collection, document_id, partial(_set_labels, own))
        self._archive.await_index()
        return pb.SetLabelsResponse()

    def CountFigures(self, request: pb.CountFiguresRequest, context: Context) -> pb.CountFiguresResponse:
        if len(request.by) > MAX_COUNTED_FIELDS:
            raise InvalidArgument(f"Figures can be counted by {MAX_COUNTED_FIELDS} fields, not {len(request.by)}.")
        uid, groups = self._archive.collection(request.collection).uid, reader_groups(context)
        with self._archive.view() as view:
            by = [_counted(view, uid, field, groups) for field in request.by]
            rows = view.count_by(uid, by, filters.clauses(view, uid, request.filter, groups))
            counts = (pb.FigureCount(values=map(_value, row[:-1:2], row[1::2]), count=row[-1]) for row in rows)
            items = itertools.islice(enumerate(counts, 1), max(0, paging.position(request.page_token, 0)), None)
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.CountFiguresResponse(counts=page, next_page_token=next_token)

    def ListFields(self, request: pb.ListFieldsRequest, context: Context) -> pb.ListFieldsResponse:
        uid, after = self._archive.collection(request.collection).uid, paging.position(request.page_token, ("", ""))
        with self._archive.view() as view:
            facets = filters.readable(view, uid, view.fields(uid), reader_groups(context))
        fields = sorted((name, kind) for kind, _, name in (facet.partition(":") for facet in facets))
        items = ((field, pb.Field(name=field[0], type=field[1])) for field in fields if field > after)
        page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListFieldsResponse(fields=page, next_page_token=next_token)

    def ListDuplicates(
        self, request: pb.ListDuplicatesRequest, context: Context
    ) -> Iterator[pb.ListDuplicatesResponse]:
        uid, groups = self._archive.collection(request.collection).uid, reader_groups(context)
        with self._archive.view() as view:
            clauses = filters.clauses(view, uid, request.filter, groups)
            for number, copies in enumerate(duplicate_groups(view, self._archive.blobs, uid, clauses), 1):
                figures = [copy.public() for copy in copies]
                while figures:
                    page, _ = paging.take_page(enumerate(figures), len(figures))
                    yield pb.ListDuplicatesResponse(figures=page, group=number)
                    del figures[: len(page)]

    def _find(self, collection: str, figure_id: str, context: Context) -> StoredFigure:
        uid = self._archive.collection(collection).uid
        with self._archive.view() as view:
            return find_figures(view, uid, [figure_id], reader_groups(context))[0]


def _set_labels(labels: dict[str, list[str]], record: DocumentRecord) -> None:
    """If a new upload came in between, the labels go to the former figures, whose successors inherit them."""
    figures = {entry.figure.id: entry.figure for entry in (*record.figures, *record.former_figures)}
    for figure_id, own in labels.items():
        if figure_id not in figures:
            raise NotFound(f"The figure {figure_id} was deleted a moment ago.")
        figures[figure_id].labels[:] = own


def _counted(view: View, uid: str, field: str, groups: Groups) -> tuple[list[str], str]:
    """The facets of a field that is counted by, and the format that groups its times."""
    name, _, unit = field.rpartition(":")
    name, grouping = (name, _TIME_GROUPS[unit]) if name and unit in _TIME_GROUPS else (field, "%Y-%m-%d")
    if not (facets := [f for f in filters.facets_of(view, uid, name, groups) if not f.startswith("place:")]):
        raise InvalidArgument(f"The field {field!r} holds locations, which cannot be counted by value.")
    return facets, grouping


def _value(facet: str | None, value: Any) -> Value:
    if facet is None:
        return Value()
    if facet.startswith("number:"):
        return Value(integer=int(value)) if value == int(value) and abs(value) < 2**53 else Value(number=value)
    return Value(flag=value == "true") if facet.startswith("flag:") else Value(text=value)

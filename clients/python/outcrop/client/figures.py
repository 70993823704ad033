"""Listing, labelling, counting and exporting figures."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from outcrop.batches import batches
from outcrop.client.base import Connection, pages, texts
from outcrop.client.export import export_figures
from outcrop.client.results import Figure, Hit
from outcrop.client.where import Where, conditions
from outcrop.v1 import figures_pb2 as pb
from outcrop.v1.figures_pb2_grpc import FigureServiceStub
from outcrop.values import Value, from_message


class FigureCalls(Connection):
    @property
    def _figures(self) -> FigureServiceStub:
        return FigureServiceStub(self._channel)

    def figure(self, id: str) -> Figure:
        return Figure.of(self._figures.GetFigure(pb.GetFigureRequest(collection=self.collection, id=id)).figure)

    def figures(self, where: Where = None) -> Iterator[Figure]:
        """By document, in reading order."""
        request = pb.ListFiguresRequest(collection=self.collection, filter=conditions(where), page_size=1000)
        return map(Figure.of, pages(self._figures.ListFigures, request, "figures"))

    def image(self, id: str, *, thumbnail: bool = False) -> bytes:
        """A figure's picture as a JPEG or PNG file."""
        request = pb.GetFigureImageRequest(collection=self.collection, id=id, thumbnail=thumbnail)
        return b"".join(response.chunk for response in self._figures.GetFigureImage(request))

    def page_image(self, id: str, *, long_side: int = 0) -> bytes:
        """The PDF page that holds a figure, as a JPEG or PNG file."""
        request = pb.GetFigurePageRequest(collection=self.collection, id=id, long_side=long_side)
        return b"".join(response.chunk for response in self._figures.GetFigurePage(request))

    def fields(self) -> list[tuple[str, str]]:
        """The name and the type of each metadata field that figures can be filtered and counted by."""
        request = pb.ListFieldsRequest(collection=self.collection, page_size=1000)
        return [(field.name, field.type) for field in pages(self._figures.ListFields, request, "fields")]

    def set_labels(self, labels: Mapping[str, Iterable[str]]) -> None:
        """Replaces the labels of each figure, by its id."""
        entries = (pb.FigureLabels(figure_id=figure_id, labels=texts(own)) for figure_id, own in labels.items())
        for batch in batches(entries, 1000):
            self._figures.SetLabels(pb.SetLabelsRequest(collection=self.collection, figures=batch))

    def count(self, *by: str, where: Where = None) -> Iterator[tuple[tuple[Value | None, ...], int]]:
        """Each combination of the fields' values, with the number of figures that have it."""
        request = pb.CountFiguresRequest(collection=self.collection, by=by, filter=conditions(where), page_size=1000)
        rows = pages(self._figures.CountFigures, request, "counts")
        return ((tuple(map(from_message, row.values)), row.count) for row in rows)

    def duplicates(self, where: Where = None) -> Iterator[list[Figure]]:
        """The copies of each picture that occurs more than once, the largest first."""
        responses = self._figures.ListDuplicates(
            pb.ListDuplicatesRequest(collection=self.collection, filter=conditions(where))
        )
        for _, parts in itertools.groupby(responses, lambda response: response.group):
            yield [Figure.of(figure) for part in parts for figure in part.figures]

    def export(self, folder: str | os.PathLike[str], figures: Iterable[Figure | Hit] | None = None) -> int:
        """Writes figures or hits (default: all figures) into a new folder, with figures.csv. Returns how many."""
        return export_figures(Path(folder), self.figures() if figures is None else figures, self.image)

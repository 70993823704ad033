"""Search."""

import itertools
from collections.abc import Iterable

from outcrop.client.base import Connection, pages, texts
from outcrop.client.inputs import ImageInput, image_message
from outcrop.client.results import Box, Hit
from outcrop.client.where import Where, conditions
from outcrop.errors import InvalidArgument
from outcrop.v1 import search_pb2 as pb
from outcrop.v1.search_pb2_grpc import SearchServiceStub

MAX_HITS = 1000


class SearchCalls(Connection):
    def search(
        self,
        text: str = "",
        *,
        image: ImageInput | None = None,
        figure: str | None = None,
        region: Box | None = None,
        grain: tuple[float, float] | None = None,
        micrometres_per_pixel: float | None = None,
        good: Iterable[str] = (),
        bad: Iterable[str] = (),
        spaces: Iterable[str] = (),
        where: Where = None,
        within: str = "",
        per_document: int = 0,
        keep_duplicates: bool = False,
        limit: int = 10,
        offset: int = 0,
    ) -> list[Hit]:
        """The best figures for words, an `image`, a stored `figure` or a `region` of either, in any mix.

        `grain` finds single grains like the one at that x, y. `micrometres_per_pixel` is the image's scale.
        """
        if image is not None and figure is not None:
            raise InvalidArgument("Give an image or a figure as the example, not both.")
        if limit < 1 or offset < 0 or offset + limit > MAX_HITS:
            raise InvalidArgument(f"A search gives from 1 to {MAX_HITS:,} hits; this one asks for {offset + limit:,}.")
        if region is not None and len(region) != 4:
            raise InvalidArgument("A region is four numbers: x0, y0, x1, y1.")
        if grain is not None and len(grain) != 2:
            raise InvalidArgument("A grain's place is two numbers: x, y.")
        if micrometres_per_pixel is not None and image is None:
            raise InvalidArgument("A scale goes with an image. A figure has the one in its metadata.")
        example = pb.Example(
            image=None if image is None else image_message(image),
            figure_id=figure,
            grain=None if grain is None else {"x": grain[0], "y": grain[1]},
            box=None if region is None else dict(zip(("x0", "y0", "x1", "y1"), region, strict=True)),
        )
        if micrometres_per_pixel is not None:
            example.image.micrometres_per_pixel = micrometres_per_pixel
        request = pb.SearchRequest(
            collection=self.collection,
            text=text,
            example=example,
            good_figure_ids=texts(good),
            bad_figure_ids=texts(bad),
            spaces=texts(spaces),
            filter=conditions(where),
            within=within,
            per_document=per_document,
            keep_duplicates=keep_duplicates,
            page_size=offset + limit,
        )
        hits = pages(SearchServiceStub(self._channel).Search, request, "hits")
        return [Hit.of(hit) for hit in itertools.islice(hits, offset, offset + limit)]

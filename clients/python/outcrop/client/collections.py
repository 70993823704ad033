"""Collections and their settings."""

import math
from collections.abc import Callable, Iterable, Iterator

from outcrop import scope
from outcrop.client.base import Connection, pages, resumed, texts
from outcrop.client.results import Collection
from outcrop.errors import DeadlineExceeded
from outcrop.v1 import collections_pb2 as pb
from outcrop.v1.collections_pb2_grpc import CollectionServiceStub


class CollectionCalls(Connection):
    @property
    def _collections(self) -> CollectionServiceStub:
        return CollectionServiceStub(self._channel)

    def create_collection(
        self, *, spaces: Iterable[str] = (), taxonomy: str | None = None, ocr: bool | None = None
    ) -> None:
        """Needed only for other settings than the defaults: the first upload creates its collection."""
        settings = pb.CollectionSettings(spaces=texts(spaces), taxonomy=taxonomy, ocr=ocr)
        self._collections.CreateCollection(pb.CreateCollectionRequest(collection=self.collection, settings=settings))

    def reindex(self, *, spaces: Iterable[str] = (), taxonomy: str | None = None, ocr: bool | None = None) -> None:
        """Changes the settings that are given, and starts bringing the documents up to date. See `settle`."""
        settings = pb.CollectionSettings(spaces=texts(spaces), taxonomy=taxonomy, ocr=ocr)
        self._collections.UpdateCollection(pb.UpdateCollectionRequest(collection=self.collection, settings=settings))

    def status(self) -> Collection:
        return self._status(self.collection)

    def settle(
        self, *, timeout: float | None = None, progress: Callable[[Collection], None] = lambda _: None
    ) -> Collection:
        """Waits until no document is pending or outdated, and a re-indexing has switched over."""
        try:
            with scope.deadline(math.inf if timeout is None else timeout):
                for status in self.watch():
                    if status.busy:
                        progress(status)
        except DeadlineExceeded:
            if timeout is None:
                raise
            if (status := self.status()).busy:
                raise DeadlineExceeded(f"The collection is still busy after {timeout:g} s.") from None
        return status

    def watch(self, *, follow: bool = False) -> Iterator[Collection]:
        """The status now and after each change, until nothing is left to do. With `follow`, for ever."""
        request = pb.WatchCollectionRequest(collection=self.collection, follow=follow)
        return (Collection.of(state) for state in resumed(lambda: self._collections.WatchCollection(request)))

    def collections(self) -> Iterator[Collection]:
        found = pages(self._collections.ListCollections, pb.ListCollectionsRequest(), "collections")
        return (self._status(collection.name) for collection in found)

    def delete_collection(self, name: str) -> None:
        self._collections.DeleteCollection(pb.DeleteCollectionRequest(collection=name))

    def _status(self, name: str) -> Collection:
        return Collection.of(self._collections.GetCollection(pb.GetCollectionRequest(collection=name)))

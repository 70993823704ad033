"""CollectionService."""

from collections.abc import Iterator

from outcrop.errors import AlreadyExists, InvalidArgument, NotFound, Unavailable
from outcrop.fitted_spaces import canonical
from outcrop.gateway import paging
from outcrop.gateway.access import caller_of
from outcrop.gateway.archive import Archive, collection_name, reader_groups
from outcrop.gateway.refitting import due_space, forget_unfitted
from outcrop.internal.v1.labelling_pb2 import CheckTaxonomyRequest
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.serving.server import Context
from outcrop.spaces import DEFAULT_SPACE
from outcrop.store.blobs import token
from outcrop.store.records import COLLECTION
from outcrop.v1 import collections_pb2 as pb
from outcrop.v1.collections_pb2_grpc import CollectionServiceServicer
from outcrop.v1.resources_pb2 import Space

MAX_SPACES = 8
MAX_TAXONOMY_CHARACTERS = 200_000
_WATCH_SECONDS = 0.1


def ensure_collection(archive: Archive, name: str, settings: pb.CollectionSettings) -> CollectionRecord:
    """The collection as it stands, after creating it with `settings` if there was none."""
    name = collection_name(name)
    with archive.view() as view:
        if record := view.collection(name):
            return record
    _check_taxonomy(archive, settings)
    spaces = _spaces(archive, list(settings.spaces) or [DEFAULT_SPACE])
    ocr = settings.ocr or not settings.HasField("ocr")
    collection = pb.Collection(name=name, spaces=spaces, taxonomy=settings.taxonomy, ocr=ocr)
    new = CollectionRecord(collection=collection, uid=token(), generation=1).SerializeToString()
    return CollectionRecord.FromString(
        archive.catalogue.write_item("", COLLECTION, name, lambda old: old or new) or b""
    )


def change_spaces(record: CollectionRecord, spaces: list[Space]) -> None:
    """Starts a re-indexing if they differ from what the collection has, or is about to have."""
    collection = record.collection
    if spaces != list(collection.next_spaces or collection.spaces):
        del collection.next_spaces[:]
        collection.next_spaces.extend(spaces)
        record.generation += 1
        forget_unfitted(record, spaces)


def named_space(collection: pb.Collection, name: str) -> Space:
    """A model's bare name also means the collection's space of that model, whatever its options."""
    known = {space.name.partition("@")[0]: space for space in reversed(collection.spaces)}
    known |= {space.name: space for space in collection.spaces}
    if space := known.get(name) or known.get(canonical(name)):
        return space
    coming = any(name in (s.name, s.name.partition("@")[0]) for s in collection.next_spaces)
    present = ", ".join(space.name for space in collection.spaces) or "none yet"
    raise NotFound(
        f"The collection has no space {name[:200]!r}; it has {present}. "
        + ("It is being indexed in that one now." if coming else f"`outcrop reindex --add {name[:200]}` adds it.")
    )


class Collections(CollectionServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def CreateCollection(self, request: pb.CreateCollectionRequest, context: Context) -> pb.CreateCollectionResponse:
        settings = request.settings
        collection = ensure_collection(self._archive, request.collection, settings).collection
        present = [space.name for space in collection.next_spaces or collection.spaces]
        if (settings.spaces and [s.name for s in _spaces(self._archive, list(settings.spaces))] != present) or any(
            settings.HasField(name) and getattr(settings, name) != getattr(collection, name)
            for name in ("taxonomy", "ocr")
        ):
            raise AlreadyExists(
                f"The collection {collection.name!r} exists with other settings; `outcrop reindex` changes them."
            )
        return pb.CreateCollectionResponse(collection=collection)

    def GetCollection(self, request: pb.GetCollectionRequest, context: Context) -> pb.GetCollectionResponse:
        collection, counts = self._status(request.collection, context)
        return pb.GetCollectionResponse(collection=collection, counts=counts)

    def WatchCollection(
        self, request: pb.WatchCollectionRequest, context: Context
    ) -> Iterator[pb.WatchCollectionResponse]:
        archive, last = self._archive, None
        while context.is_active():
            sequence = archive.catalogue.sequence
            collection, counts = self._status(request.collection, context)
            if (present := pb.WatchCollectionResponse(collection=collection, counts=counts)) != last:
                yield (last := present)
            if not (request.follow or counts.pending_documents or counts.outdated_documents or collection.next_spaces):
                return
            while context.is_active() and not archive.stopping.wait(_WATCH_SECONDS):
                with archive.view():  # which looks for other gateways' writes
                    if archive.catalogue.sequence > sequence:
                        break
            if archive.stopping.is_set():
                raise Unavailable("The server is stopping.")

    def ListCollections(self, request: pb.ListCollectionsRequest, context: Context) -> pb.ListCollectionsResponse:
        with self._archive.view() as view:
            records = view.collections(paging.position(request.page_token, ""))
        may_use = caller_of(context).may_use
        items = ((record.collection.name, record.collection) for record in records if may_use(record.collection.name))
        page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListCollectionsResponse(collections=page, next_page_token=next_token)

    def UpdateCollection(self, request: pb.UpdateCollectionRequest, context: Context) -> pb.UpdateCollectionResponse:
        archive, settings = self._archive, request.settings
        before = ensure_collection(archive, archive.collection(request.collection).collection.name, settings).collection
        _check_taxonomy(archive, settings)
        spaces = _spaces(
            archive, list(settings.spaces) or [space.name for space in before.next_spaces or before.spaces]
        )

        def change(record: CollectionRecord) -> None:
            change_spaces(record, [_with_its_version(space, record.collection) for space in spaces])
            if settings.HasField("taxonomy") and settings.taxonomy != record.collection.taxonomy:
                record.collection.taxonomy = settings.taxonomy
                record.generation += 1
            if settings.HasField("ocr"):
                record.collection.ocr = settings.ocr

        return pb.UpdateCollectionResponse(
            collection=archive.catalogue.write_collection(before.name, change).collection
        )

    def DeleteCollection(self, request: pb.DeleteCollectionRequest, context: Context) -> pb.DeleteCollectionResponse:
        if not request.collection:
            raise InvalidArgument("Name the collection to delete; here, an empty name does not mean the default one.")
        self._archive.catalogue.write_item("", COLLECTION, collection_name(request.collection), lambda _: None)
        self._archive.await_index()
        return pb.DeleteCollectionResponse()

    def _status(self, name: str, context: Context) -> tuple[pb.Collection, pb.CollectionCounts]:
        record = self._archive.collection(name)
        with self._archive.view() as view:
            record = view.collection(record.collection.name) or record  # as of the same moment as the counts
            counts = view.counts(record, reader_groups(context))
            if due_space(view, record):
                counts.outdated_documents = counts.documents - counts.failed_documents
        if not counts.pending_documents and not counts.outdated_documents:
            self._archive.await_index()
        return record.collection, counts


def _spaces(archive: Archive, names: list[str]) -> list[Space]:
    if len(names) > MAX_SPACES:
        raise InvalidArgument(f"A collection can have {MAX_SPACES} spaces, not {len(names)}.")
    spaces = list({space.fingerprint: space for space in map(archive.features.space, names)}.values())
    if not spaces[0].has_text:
        raise InvalidArgument(
            f"The first space gives figures their kinds, so it needs a text encoder, and {spaces[0].name} has none. "
            "Put clip before it."
        )
    return spaces


def _with_its_version(space: Space, collection: pb.Collection) -> Space:
    """A fitted space that the collection has already stays at its version."""
    for own in (*collection.next_spaces, *collection.spaces):
        if own.version and (own.name, own.raw_fingerprint) == (space.name, space.raw_fingerprint):
            return own
    return space


def _check_taxonomy(archive: Archive, settings: pb.CollectionSettings) -> None:
    if len(settings.taxonomy) > MAX_TAXONOMY_CHARACTERS:
        raise InvalidArgument(f"The taxonomy has more than {MAX_TAXONOMY_CHARACTERS:,} characters.")
    if settings.taxonomy:
        archive.labelling.CheckTaxonomy(CheckTaxonomyRequest(taxonomy=settings.taxonomy))

"""The end of a re-indexing: a collection switches to its next spaces once all of its documents have them."""

from outcrop.gateway.archive import Archive
from outcrop.internal.v1.index_pb2 import AwaitLogRequest
from outcrop.internal.v1.store_pb2 import CollectionRecord


def finish_reindexing(archive: Archive) -> None:
    with archive.view() as view:
        complete = [r for r in view.collections() if r.collection.next_spaces and not next(view.outdated(r, 1), None)]
    for record in complete:
        archive.index.AwaitLog(AwaitLogRequest(sequence=archive.catalogue.sequence))
        _switch(archive, record)


def _switch(archive: Archive, record: CollectionRecord) -> None:
    def switch(current: CollectionRecord) -> None:
        if current == record:
            collection, spaces = current.collection, list(record.collection.next_spaces)
            # One more pass over the documents deletes the vectors of the spaces that were dropped.
            current.generation += any(space not in spaces for space in collection.spaces)
            del collection.spaces[:], collection.next_spaces[:]
            collection.spaces.extend(spaces)

    archive.catalogue.write_collection(record.collection.name, switch)

"""When a fitted space is due for a new version. That follows from the catalogue alone, so a restart loses nothing."""

from outcrop.fitted_spaces import parse_fitted_space
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.store.facets import term
from outcrop.store.view import View
from outcrop.v1.resources_pb2 import Space


def covered(space: Space) -> list[Clause]:
    """The filter for the figures that the space describes."""
    only = parse_fitted_space(space.name).only
    return [] if only == "all" else [Clause(terms=[term("kind", only), term("subkind", only)])]


def covered_count(view: View, uid: str, space: Space) -> int:
    return next(view.count_by(uid, [], covered(space)))[0]


def due_space(view: View, record: CollectionRecord) -> Space | None:
    """A space with no version, or with twice the figures since its last. None while documents are being ingested."""
    fitted = [space for space in record.collection.spaces if space.raw_fingerprint]
    if not fitted or record.collection.next_spaces:
        return None
    counts = view.counts(record, None)
    if counts.pending_documents or counts.outdated_documents:
        return None
    return next((s for s in fitted if covered_count(view, record.uid, s) > record.refit_above.get(s.name, 0)), None)

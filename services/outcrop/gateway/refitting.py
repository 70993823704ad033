"""When a fitted space is due for a new version. That follows from the catalogue alone, so a restart loses nothing."""

import math

from outcrop.fitted_spaces import Grains, parse_fitted_space
from outcrop.internal.v1.index_pb2 import Clause, Interval
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.magnification import is_scale_field
from outcrop.store.facets import term
from outcrop.store.view import View
from outcrop.v1.resources_pb2 import Space

_WITH_SCALE = " with a scale"


def covered(space: Space) -> list[Clause]:
    """The filter for the figures that the space describes."""
    only = parse_fitted_space(space.name).only
    return [] if only == "all" else [Clause(terms=[term("kind", only), term("subkind", only)])]


def sizes(view: View, uid: str, space: Space) -> dict[str, int]:
    """The counts whose growth calls for a new version, by their keys in `refit_above`.

    Figures with a scale count apart: a version that was fitted before any had one knows only pixels.
    """
    filters = {space.name: covered(space)}
    if isinstance(parse_fitted_space(space.name), Grains):
        facets = [facet for facet in view.fields(uid) if is_scale_field(facet.removeprefix("number:"))]
        if facets:
            scaled = Clause(intervals=[Interval(facet=facet, min=0, max=math.inf) for facet in facets])
            filters[space.name + _WITH_SCALE] = [*covered(space), scaled]
    return {key: next(view.count_by(uid, [], clauses))[0] for key, clauses in filters.items()}


def forget_unfitted(record: CollectionRecord, spaces: list[Space]) -> None:
    """A space that is dropped, or starts afresh, is due as soon as it has a figure."""
    fitted = {space.name for space in spaces if space.version}
    for key in [key for key in record.refit_above if key.removesuffix(_WITH_SCALE) not in fitted]:
        del record.refit_above[key]


def due_space(view: View, record: CollectionRecord) -> Space | None:
    """A space with no version, or with twice the figures since its last. None while documents are being ingested."""
    fitted = [space for space in record.collection.spaces if space.raw_fingerprint]
    if not fitted or record.collection.next_spaces:
        return None
    if (counts := view.counts(record, None)).pending_documents or counts.outdated_documents:
        return None
    for space in fitted:
        if any(count > record.refit_above.get(key, 0) for key, count in sizes(view, record.uid, space).items()):
            return space
    return None

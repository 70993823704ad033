"""A selection as a Qdrant filter. Both libraries spell nearly all of it alike."""

import sys
from collections.abc import Callable, Collection
from typing import Any

from outcrop.internal.v1.index_pb2 import Area, Clause
from outcrop.search.index.contract import TERMS, Selection, payload_key


def qdrant_filter(
    selection: Selection, models: Any, between: Callable, has_id: Callable[[Collection[int]], Any], has_vector: Callable
) -> Any:
    """`models` is the library's module of classes; the other three are what differs."""

    def any_of(clause: Clause) -> Any:
        parts = [
            models.FieldCondition(
                key=payload_key(i.facet),
                range=between(gte=max(i.min, -sys.float_info.max), lte=min(i.max, sys.float_info.max)),
            )
            for i in clause.intervals
        ]
        if clause.terms:
            parts.append(models.FieldCondition(key=TERMS, match=models.MatchAny(any=list(clause.terms))))
        if clause.HasField("area"):
            parts.append(_area(clause.area, models))
        return parts[0] if len(parts) == 1 else models.Filter(should=parts)

    must = [any_of(clause) for clause in selection.clauses if not clause.negate]
    must_not = [any_of(clause) for clause in selection.clauses if clause.negate]
    if selection.only is not None:
        must.append(has_id(selection.only))
    if selection.with_vector:
        must.append(has_vector(selection.with_vector))
    if selection.without:
        must_not.append(has_id(selection.without))
    return models.Filter(must=must or None, must_not=must_not or None) if must or must_not else None


def _area(area: Area, models: Any) -> Any:
    key = payload_key(area.facet)
    if area.HasField("radius"):
        centre = models.GeoPoint(lon=area.radius.centre.longitude, lat=area.radius.centre.latitude)
        return models.FieldCondition(
            key=key, geo_radius=models.GeoRadius(center=centre, radius=area.radius.kilometres * 1000)
        )
    low, high = area.map_box.south_west, area.map_box.north_east
    # Qdrant leaves a box's edges out, and Outcrop takes them in.
    margin = 1e-9
    box = models.GeoBoundingBox(
        top_left=models.GeoPoint(lon=max(-180, low.longitude - margin), lat=min(90, high.latitude + margin)),
        bottom_right=models.GeoPoint(lon=min(180, high.longitude + margin), lat=max(-90, low.latitude - margin)),
    )
    return models.FieldCondition(key=key, geo_bounding_box=box)

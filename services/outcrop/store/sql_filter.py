"""Clauses as SQL over the mirror's `facets` table. Every value is a parameter."""

import json
import math
from collections.abc import Iterable

from outcrop.internal.v1.index_pb2 import Area, Clause

_EARTH_KILOMETRES = 6371.0088
_SELECT = "SELECT figure FROM json_each(?) j CROSS JOIN facets WHERE collection = ? AND facet = {0} AND "
_COLUMNS = [f"json_extract(j.value, '$[{n}]')" for n in range(5)]  # of each row of the parameter


def where(collection_uid: str, clauses: Iterable[Clause]) -> tuple[str, list]:
    """A condition on figures `f`, and its parameters."""
    conditions, parameters = ["1"], []
    for clause in clauses:
        parts = [
            ("facets.value = {1}", [term.split("=", 1) for term in clause.terms]),
            (
                "facets.value BETWEEN {1} AND {2}",
                [[i.facet, max(i.min, -1e308), min(i.max, 1e308)] for i in clause.intervals],
            ),
        ]
        if clause.HasField("area"):
            parts.append(_area(clause.area))
        selects = [(_SELECT + test).format(*_COLUMNS) for test, rows in parts if rows]
        parameters += [value for _, rows in parts if rows for value in (json.dumps(rows), collection_uid)]
        conditions.append(f"f.n {'NOT IN' if clause.negate else 'IN'} ({' UNION ALL '.join(selects)})")
    return " AND ".join(conditions), parameters


def kilometres(latitude: float, longitude: float, other_latitude: float, other_longitude: float) -> float:
    """Along the great circle."""
    a, b, across = map(math.radians, (latitude, other_latitude, longitude - other_longitude))
    haversine = math.sin((a - b) / 2) ** 2 + math.cos(a) * math.cos(b) * math.sin(across / 2) ** 2
    return 2 * _EARTH_KILOMETRES * math.asin(min(1, math.sqrt(haversine)))


def _area(area: Area) -> tuple[str, list]:
    if area.HasField("radius"):
        centre = area.radius.centre
        test = "kilometres(facets.value, longitude, {1}, {2}) <= {3}"
        return test, [[area.facet, centre.latitude, centre.longitude, area.radius.kilometres]]
    low, high = area.map_box.south_west, area.map_box.north_east
    spans = [(low.longitude, high.longitude)]
    if low.longitude > high.longitude:
        spans = [(low.longitude, 180), (-180, high.longitude)]
    test = "facets.value BETWEEN {1} AND {2} AND longitude BETWEEN {3} AND {4}"
    return test, [[area.facet, low.latitude, high.latitude, west, east] for west, east in spans]

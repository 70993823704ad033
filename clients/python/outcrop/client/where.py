"""Filters: `{"kind": "map", "basin": ["Campos", "Santos"], "year": Between(2010, 2019)}`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from outcrop.v1.resources_pb2 import Condition
from outcrop.values import Location, Value, to_message

Where = Mapping[str, Any] | Iterable[tuple[str, Any]] | None
"""Each field with its test: a value, a list of values of which one must match, or one of the classes below."""


@dataclass(frozen=True)
class Between:
    """Numbers, dates or times. None leaves an end open."""

    min: Value | None = None
    max: Value | None = None
    exclude_min: bool = False
    exclude_max: bool = False


@dataclass(frozen=True)
class Near:
    latitude: float
    longitude: float
    kilometres: float


@dataclass(frozen=True)
class MapBox:
    south: float
    west: float
    north: float
    east: float


@dataclass(frozen=True)
class Not:
    test: Any


def conditions(where: Where) -> list[Condition]:
    return [_condition(field, test) for field, test in (where.items() if isinstance(where, Mapping) else where or ())]


def _condition(field: str, test: Any) -> Condition:
    match test:
        case Not():
            condition = _condition(field, test.test)
            condition.negate = not condition.negate
            return condition
        case Between():
            return Condition(
                field=field, range={**vars(test), "min": to_message(test.min), "max": to_message(test.max)}
            )
        case Near(latitude, longitude, kilometres):
            return Condition(
                field=field, radius={"centre": Location(latitude, longitude)._asdict(), "kilometres": kilometres}
            )
        case MapBox(south, west, north, east):
            corners = {"south_west": Location(south, west)._asdict(), "north_east": Location(north, east)._asdict()}
            return Condition(field=field, map_box=corners)
    several = isinstance(test, list | tuple | set | frozenset) and not isinstance(test, Location)
    return Condition(field=field, any_of={"values": [to_message(value) for value in (test if several else [test])]})

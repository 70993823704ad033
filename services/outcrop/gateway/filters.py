"""Checks a caller's conditions against the collection's fields, and turns them into clauses."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from outcrop.errors import InvalidArgument, NotFound
from outcrop.internal.v1.index_pb2 import Area, Clause, Interval
from outcrop.store.facets import BUILT_IN, EVERYONE, seconds, term
from outcrop.store.view import Groups, View
from outcrop.v1.resources_pb2 import Condition, Location, Range, Value
from outcrop.values import from_message

MAX_CONDITIONS, MAX_VALUES = 100, 1000
_HOLDS = {"text": "text", "number": "numbers", "time": "dates", "flag": "true or false", "place": "locations"}
_FLAGS = {"true": "true", "yes": "true", "false": "false", "no": "false"}


def clauses(view: View, uid: str, conditions: Sequence[Condition], groups: Groups) -> list[Clause]:
    """The conditions, and the one that keeps the caller to the documents that they may read."""
    if len(conditions) > MAX_CONDITIONS:
        raise InvalidArgument(f"The filter has {len(conditions)} conditions; the limit is {MAX_CONDITIONS}.")
    result = [_clause(condition, facets_of(view, uid, condition.field, groups)) for condition in conditions]
    if groups is not None:
        result.append(Clause(terms=[term("reader", group) for group in (EVERYONE, *sorted(groups))]))
    return result


def facets_of(view: View, uid: str, field: str, groups: Groups) -> list[str]:
    """A metadata field has a facet for each type that it holds."""
    if field in BUILT_IN or (field.startswith("predicted.") and "=" not in field):
        return [field]
    name, known = unicodedata.normalize("NFC", field.removeprefix("metadata.")), view.fields(uid)
    for same in (str, str.casefold):
        named = [facet for facet in known if same(facet.partition(":")[2]) == same(name)]
        if found := readable(view, uid, named, groups):
            return found
    if groups is not None:  # the names may come from documents that this person may not read
        raise NotFound(f"There is no field {field[:80]!r}.")
    names = ", ".join([*BUILT_IN, *sorted({facet.partition(":")[2] for facet in known})[:30]])
    raise NotFound(f"There is no field {field[:80]!r}. The fields are {names}.")


def readable(view: View, uid: str, facets: list[str], groups: Groups) -> list[str]:
    """To a reader, a field that occurs only in hidden documents does not exist."""
    return [facet for facet in facets if groups is None or view.holds(uid, facet, groups)]


def check_location(location: Location) -> None:
    if not (-90 <= location.latitude <= 90 and -180 <= location.longitude <= 180):
        raise InvalidArgument(
            f"{location.latitude:g}, {location.longitude:g} is no place: a latitude lies from -90 to 90, and a "
            "longitude from -180 to 180."
        )


def _clause(condition: Condition, facets: list[str]) -> Clause:
    clause = Clause(negate=condition.negate)
    types = {facet: facet.partition(":")[0] if facet.partition(":")[0] in _HOLDS else "text" for facet in facets}

    def wrong(what: str) -> InvalidArgument:
        holds = " and ".join(_HOLDS[kind] for kind in dict.fromkeys(types.values()))
        return InvalidArgument(f"The field {condition.field!r} holds {holds}, so it cannot be compared with {what}.")

    match condition.WhichOneof("test"):
        case "any_of":
            if not 1 <= len(condition.any_of.values) <= MAX_VALUES:
                raise InvalidArgument(f"The condition on {condition.field!r} needs from 1 to {MAX_VALUES:,} values.")
            for value in condition.any_of.values:
                terms = [term(f, text) for f, kind in types.items() if (text := _text(value, kind)) is not None]
                spans = [(f, span) for f, kind in types.items() if (span := _span(value, kind))]
                if not terms and not spans:
                    raise wrong(_shown(value))
                clause.terms.extend(terms)
                clause.intervals.extend(Interval(facet=facet, min=low, max=high) for facet, (low, high) in spans)
        case "range":
            ends = [_shown(end) for end in (condition.range.min, condition.range.max) if end.WhichOneof("kind")]
            if not ends:
                raise InvalidArgument(f"The range on {condition.field!r} has neither end.")
            clause.intervals.extend(filter(None, (_interval(condition.range, f, kind) for f, kind in types.items())))
            if not clause.intervals:
                raise wrong(f"a range at {' and '.join(ends)}")
        case "map_box" | "radius":
            if not (places := [facet for facet, kind in types.items() if kind == "place"]):
                raise wrong("an area on the map")
            clause.area.CopyFrom(_area(condition, places[0]))
        case _:
            raise InvalidArgument(f"The condition on {condition.field!r} has no test.")
    return clause


def _area(condition: Condition, facet: str) -> Area:
    box, radius = condition.map_box, condition.radius
    for location in (box.south_west, box.north_east, radius.centre):
        check_location(location)
    if condition.HasField("radius"):
        if not 0 < radius.kilometres < math.inf:
            raise InvalidArgument(f"The radius is {radius.kilometres:g} km; it must be above 0.")
        return Area(facet=facet, radius=radius)
    if box.south_west.latitude > box.north_east.latitude:
        raise InvalidArgument("The map box's southern edge lies north of its northern edge.")
    return Area(facet=facet, map_box=box)


def _text(value: Value, kind: str) -> str | None:
    if kind == "flag":
        return str(value.flag).lower() if value.HasField("flag") else _FLAGS.get(value.text.lower())
    return value.text if kind == "text" and value.HasField("text") else None


def _interval(bounds: Range, facet: str, kind: str) -> Interval | None:
    everything = (-math.inf, math.inf)
    low, high = (_span(end, kind) if end.WhichOneof("kind") else everything for end in (bounds.min, bounds.max))
    if not low or not high:
        return None
    least = math.nextafter(low[1], math.inf) if bounds.exclude_min and low != everything else low[0]
    most = math.nextafter(high[0], -math.inf) if bounds.exclude_max and high != everything else high[1]
    return Interval(facet=facet, min=least, max=most)


def _span(value: Value, kind: str) -> tuple[float, float] | None:
    """The least and the greatest number that a value stands for: a date stands for its whole day."""
    given = value.WhichOneof("kind")
    with contextlib.suppress(ValueError, OverflowError):
        if kind == "number" and given in ("text", "integer", "number"):
            return (number, number) if math.isfinite(number := float(getattr(value, given))) else None
        if kind == "time" and given == "time":
            return seconds(value), seconds(value)
        if kind == "time" and given in ("text", "date", "integer"):
            return _period(str(getattr(value, given)).strip())
    return None


def _period(text: str) -> tuple[float, float]:
    if not (parts := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", text)):
        moment = datetime.fromisoformat(text)
        return (stamp := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), stamp
    start = datetime(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1), tzinfo=UTC)
    end = start + timedelta(days=1 if parts[3] else 31 if parts[2] else 366)
    return start.timestamp(), math.nextafter((end if parts[3] else end.replace(day=1)).timestamp(), -math.inf)


def _shown(value: Value) -> str:
    try:
        return repr(str(from_message(value))[:80]) if value.HasField("text") else str(from_message(value))
    except ValueError:
        return "an impossible date"

"""The values that metadata can hold, and their form in the API."""

from datetime import UTC, date, datetime
from numbers import Integral, Real
from typing import NamedTuple

from outcrop.errors import InvalidArgument
from outcrop.v1 import resources_pb2


class Location(NamedTuple):
    """A place on Earth, in degrees north and east."""

    latitude: float
    longitude: float


Value = str | int | float | bool | date | datetime | Location


def to_message(value: Value | None) -> resources_pb2.Value:
    """None gives a message with nothing in it. A time without a zone is taken as UTC."""
    match value:
        case None:
            return resources_pb2.Value()
        case str():
            return resources_pb2.Value(text=value)
        case bool():
            return resources_pb2.Value(flag=value)
        case datetime():
            message = resources_pb2.Value()
            message.time.FromDatetime(value)
            return message
        case date():
            return resources_pb2.Value(date=value.isoformat())
        case Location():
            return resources_pb2.Value(location=value._asdict())
    if isinstance(value, Integral):
        return resources_pb2.Value(integer=int(value)) if abs(value) < 2**63 else resources_pb2.Value(text=str(value))
    if isinstance(value, Real):
        return resources_pb2.Value(number=float(value))
    raise InvalidArgument(f"{value!r} is no metadata value. Use text, a number, a bool, a date, a time or a Location.")


def from_message(message: resources_pb2.Value) -> Value | None:
    match kind := message.WhichOneof("kind"):
        case None:
            return None
        case "date":
            return date.fromisoformat(message.date)
        case "time":
            return message.time.ToDatetime(UTC)
        case "location":
            return Location(message.location.latitude, message.location.longitude)
    return getattr(message, kind)

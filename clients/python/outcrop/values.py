"""The values that metadata can hold."""

from datetime import date, datetime
from typing import NamedTuple


class Location(NamedTuple):
    """A place on Earth, in degrees north and east."""

    latitude: float
    longitude: float


Value = str | int | float | bool | date | datetime | Location

"""A micrograph's scale, in micrometres per pixel."""

import re
from collections.abc import Mapping

from outcrop.errors import InvalidArgument
from outcrop.v1.resources_pb2 import Image, Value

_FIELD = re.compile(r"(micromet(re|er)s?|microns?|[uµ]m)[ _-]?(per[ _-]?|/)(pixel|px)", re.IGNORECASE)
_LEAST, _MOST = 1e-6, 1e9


def is_scale_field(name: str) -> bool:
    return bool(_FIELD.fullmatch(name.strip()))


def scale_of(metadata: Mapping[str, Value]) -> float:
    """The metadata field `micrometres_per_pixel`, however it is spelled, or 0 without one."""
    scales = {name: _number(name, value) for name, value in metadata.items() if is_scale_field(name)}
    if len(set(scales.values())) > 1:
        raise InvalidArgument(f"The fields {' and '.join(sorted(scales))} give different scales. Keep one.")
    return next(iter(scales.values()), 0)


def image_scale(image: Image) -> float:
    return checked_scale(image.micrometres_per_pixel) if image.HasField("micrometres_per_pixel") else 0


def checked_scale(scale: float, what: str = "The scale") -> float:
    if not _LEAST <= scale <= _MOST:
        raise InvalidArgument(f"{what} is {scale:g} micrometres per pixel; it must be from {_LEAST:g} to {_MOST:g}.")
    return scale


def _number(name: str, value: Value) -> float:
    try:
        return checked_scale(value.number or value.integer or float(value.text or 0), f"The field {name!r}")
    except ValueError:
        raise InvalidArgument(f"The field {name!r} is {value.text[:40]!r}; it must be a number such as 0.65.") from None

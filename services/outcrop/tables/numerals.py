"""Numbers and coordinates as people in different countries write them."""

import re
from math import isfinite

_MAX_DIGITS = 15
"""A longer run of digits is an identifier: as a float it would lose its end."""
PLAIN = str.maketrans({"\u2212": "-", "\u202f": " ", "\u2009": " ", "\u2019": "'"})
"""Typographic signs, and the full-width forms of East Asian keyboards, as ASCII."""
PLAIN |= {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # A leading zero marks an identifier, and so does a bare exponent, as in the well 12E3.
    whole = rf"0|[1-9]\d{{0,{_MAX_DIGITS - 1}}}|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}}){{1,4}}"
    fraction = rf"[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:e[+-]\d+)?|(?:{whole})?{fraction}(?:e[+-]?\d+)?)", re.I | re.A)


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEW+-]?)\s*{_PART}\s*(?:[°º:\s]\s*(?:{_PART}\s*(?:['\u2032:\s]\s*(?:{_PART}\s*(?:\"|''|\u2033|\u201d)?)?)?)?)?\s*([NSEW]?)",
    re.I,
)


def read_number(text: str) -> dict[str, int | float]:
    """What `text` is worth with a decimal "point" and with a decimal "comma", where it can be read so."""
    text = text.translate(PLAIN)
    readings: dict[str, int | float] = {}
    for style, decimal, thousands in (("point", ".", ","), ("comma", ",", ".")):
        if _PATTERNS[style].fullmatch(text):
            plain = re.sub(f"[{thousands} ']", "", text).replace(decimal, ".")
            value = int(plain) if plain.lstrip("+-").isdigit() else float(plain)
            if isfinite(value):
                readings[style] = value
    return readings


def read_degrees(text: str, hemispheres: str) -> float | None:
    """A latitude (`hemispheres` is "NS") or a longitude ("EW"): decimal, or in degrees, minutes and seconds."""
    match = _ANGLE.fullmatch(text.translate(PLAIN))
    if not match or (match[1] and match[5]):
        return None
    sign = (match[1] or match[5]).upper()
    degrees, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0")[1:4])
    value = degrees + minutes / 60 + seconds / 3600
    if sign not in ("", "+", "-", *hemispheres) or max(minutes, seconds) >= 60:
        return None
    if value > (90 if hemispheres == "NS" else 180):
        return None
    return -value if sign in ("-", hemispheres[1]) else value

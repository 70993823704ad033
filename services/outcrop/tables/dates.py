"""Dates and times as people in different countries write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time

_MONTHS = (
    "january janeiro enero janvier januar",
    "february fevereiro febrero février februar",
    "march março marzo mars märz mrz",
    "april abril avril",
    "may maio mayo mai",
    "june junho junio juin juni",
    "july julho julio juillet juli",
    "august agosto août",
    "september setembro septiembre septembre",
    "october outubro octubre octobre oktober",
    "november novembro noviembre novembre",
    "december dezembro diciembre décembre dezember",
)
_DATE_AND_TIME = re.compile(
    r"(.+?)(?:(?:T|,?\s+)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*([ap]m)?\s*(Z|UTC|[+-][\d:]{2,5})?)?", re.I
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.:])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,})\.?"
_GAP = r"(?:,?\s+(?:de\s+|of\s+)?|[-/])"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_NAMED = [
    re.compile(rf"{_WEEKDAY}{first}{_GAP}{second}{_GAP}(?P<year>\d{{4}})", re.I)
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_SHORT_YEAR = re.compile(r"\d\d?[/.]\d\d?[/.]\d\d|\d\d?[- ]([^\W\d_]{3})[- ]\d\d")


def read_date(text: str) -> dict[str, date]:
    """The date, or date and time, that `text` is with the day first ("dmy") and with the month first ("mdy")."""
    match = _DATE_AND_TIME.fullmatch(" ".join(text.split())) if len(text) < 60 else None
    readings: dict[str, date] = {}
    if match:
        for order, (year, month, day) in _calendar_readings(match[1]).items():
            with suppress(ValueError):
                on = date(year, month, day)
                readings[order] = datetime.combine(on, _time(*match.groups("")[1:])) if match[2] else on
    return readings


def has_short_year(text: str) -> bool:
    """Whether this looks like a date without its century, which an archive of old and new reports cannot supply."""
    match = _SHORT_YEAR.fullmatch(text)
    return bool(match and (not match[1] or _month(match[1])))


def _calendar_readings(text: str) -> dict[str, tuple[int, int, int]]:
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        # No country writes the month first with full stops.
        return {
            "dmy": (year, second, first),
            "mdy": (year, second, first) if match[2] == "." else (year, first, second),
        }
    if match := _YEAR_FIRST.fullmatch(text):
        return dict.fromkeys(("dmy", "mdy"), (int(match[1]), int(match[3]), int(match[4])))
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            return dict.fromkeys(("dmy", "mdy"), (int(match["year"]), _month(match["month"]), int(match["day"])))
    return {}


def _month(word: str) -> int:
    """From 1, or 0 for a word that begins the name of no month, or of two."""
    found = [number for number, names in enumerate(_MONTHS, 1) if f" {word.lower()}" in f" {names}"]
    return found[0] if len(found) == 1 else 0


def _time(hour: str, rest: str, half: str, zone: str) -> time:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{zone.upper().replace('UTC', 'Z')}")

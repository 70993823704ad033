"""The type of each column, from all of its cells. What could be read in two ways is refused, never guessed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time

from outcrop.tables.dates import has_short_year, read_date
from outcrop.tables.numerals import read_number
from outcrop.tables.sheet import Sheet
from outcrop.values import Value

Cells = dict[int, str]
"""A column's cells that are not empty, by line."""
Readings = dict[int, Mapping[str, Value]]
"""What each cell is worth under each convention that fits it."""

_MISSING = {"-", "--", "\u2013", "\u2014", "?", "na", "n/a", "n.a.", "n/d", "nd", "n.d.", "nan", "null", "none"}
_CELL_ERROR = re.compile(r"#(N/[AD]|NV|[A-ZÚÉ/0]+[!?])")
_DATE_HEADING = re.compile(r"(^|_)(date|data|fecha|datum)(_|$)")
_DAY_SERIALS = range(3_000, 60_000)
"""How spreadsheets store the dates from 1908 to 2064."""
_TRUTHS = dict.fromkeys(("true", "yes", "verdadeiro", "sim", "verdadero", "sí", "vrai", "oui", "wahr", "ja"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "falso", "não", "faux", "non", "falsch", "nein"), False)


@dataclass(frozen=True)
class _Kind:
    noun: str
    read: Callable[[str], Mapping[str, Value]]
    conventions: dict[str, str]
    """The hint that names each convention in a heading, and what it means."""


_KINDS = (
    _Kind("a number", read_number, {"point": "a decimal point", "comma": "a decimal comma"}),
    _Kind("a date", read_date, {"dmy": "day first", "mdy": "month first"}),
)


def is_missing(text: str) -> bool:
    """Whether a cell says that it has no value, in words or as a spreadsheet's error."""
    return text.lower() in _MISSING or bool(_CELL_ERROR.fullmatch(text))


def type_columns(
    sheet: Sheet, columns: dict[str, Cells], shown: set[str], warnings: list[str]
) -> dict[str, Mapping[int, Value]]:
    """Each column's values by line. "N/A" and its like are left out, except among text, where NA may be a name.

    `shown` holds the conventions that the file's other columns are known to follow.
    """
    typed: dict[str, Mapping[int, Value]] = dict(columns)
    read: dict[str, tuple[_Kind, Readings]] = {}
    for name, cells in columns.items():
        present = {line: text for line, text in cells.items() if not is_missing(text)}
        if sheet.hints.get(name) == "text":
            continue
        if all(text.lower() in _TRUTHS for text in present.values()):
            typed[name] = {line: _TRUTHS[text.lower()] for line, text in present.items()}
        elif found := _read_column(name, present, warnings):
            read[name] = found
    # One program wrote the whole file, so a column that can be read in one way only speaks for the others.
    shown = shown | {fits[0] for kind, readings in read.values() if len(fits := _fitting(kind, readings)) == 1}
    for name, (kind, readings) in read.items():
        convention = _convention(sheet, name, columns[name], kind, readings, shown)
        typed[name] = _one_type({line: values[convention] for line, values in readings.items()})
        if _DATE_HEADING.search(name) and all(type(v) is int and v in _DAY_SERIALS for v in typed[name].values()):
            warnings.append(f'column "{name}" is read as numbers; if they are dates, format it so and save again')
    return typed


def _read_column(name: str, cells: Cells, warnings: list[str]) -> tuple[_Kind, Readings] | None:
    for kind in _KINDS:
        by_text = {text: kind.read(text) for text in set(cells.values())}
        misfits = [line for line, text in cells.items() if not by_text[text]]
        if not misfits:
            return kind, {line: by_text[text] for line, text in cells.items()}
        if len(misfits) <= len(cells) / 2 and not any(cells[line].isdigit() for line in misfits):
            line = misfits[0]
            warnings.append(f'column "{name}" is kept as text: "{cells[line]}" on line {line} is not {kind.noun}')
            return None
    if all(map(has_short_year, cells.values())):
        line, text = next(iter(cells.items()))
        warnings.append(f'column "{name}" is kept as text: write the year of "{text}" on line {line} with four digits')
    return None


def _fitting(kind: _Kind, readings: Readings) -> list[str]:
    return [convention for convention in kind.conventions if all(convention in values for values in readings.values())]


def _convention(sheet: Sheet, name: str, cells: Cells, kind: _Kind, readings: Readings, shown: set[str]) -> str:
    fits = _fitting(kind, readings)
    first, second = kind.conventions
    if (hint := sheet.hints.get(name)) in kind.conventions:
        if hint in fits:
            return hint
        line = next(line for line, values in readings.items() if hint not in values)
        raise sheet.error(line, f'"{cells[line]}" in column "{name}" is not {kind.noun} with {kind.conventions[hint]}')
    if not fits:
        line, other = sorted(next(n for n, values in readings.items() if c not in values) for c in kind.conventions)
        mixed = (
            f'column "{name}" writes {kind.noun} in two ways, "{cells[line]}" on line {line} and "{cells[other]}" here'
        )
        raise sheet.error(other, f'{mixed}; use one, or head the column "{name}:text"')
    differing = [line for line, values in readings.items() if len(set(values.values())) > 1]
    if len(fits) == 1 or not differing:
        return fits[0]
    if len(agreed := shown & {first, second}) == 1:
        return agreed.pop()
    # Where commas part the cells, a point is a decimal point: countries with a decimal comma use semicolons.
    if first == "point" and sheet.delimiter == "," and not any("," in cells[line] for line in differing):
        return first
    line = differing[0]
    either = f'"{cells[line]}" in column "{name}" may be {readings[line][first]} or {readings[line][second]}'
    fix = " or ".join(f'"{name}:{hint}" for {meaning}' for hint, meaning in kind.conventions.items())
    raise sheet.error(line, f"{either}; head the column {fix}")


def _one_type(values: dict[int, Value]) -> dict[int, Value]:
    """Whole numbers among fractions become floats, and dates among times become midnights."""
    types = set(map(type, values.values()))
    if types == {int, float}:
        return {line: float(value) if isinstance(value, int) else value for line, value in values.items()}
    if types == {date, datetime}:
        return {line: datetime.combine(v, time()) if type(v) is date else v for line, v in values.items()}
    return values

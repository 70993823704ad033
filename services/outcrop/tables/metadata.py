"""A CSV file of typed metadata for files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from outcrop.tables.columns import Cells, is_missing, type_columns
from outcrop.tables.matching import Table, match_rows
from outcrop.tables.numerals import read_degrees
from outcrop.tables.sheet import Sheet, read_sheet
from outcrop.values import Location, Value

_LATITUDES = ("latitude", "lat", "latitud", "latdd", "decimallatitude")
_LONGITUDES = ("longitude", "lon", "long", "lng", "longitud", "londd", "longdd", "decimallongitude")
_EXTENSION = re.compile(r"\.[a-z]\w{1,4}$", re.I)


def read_metadata(csv_path: Path, files: Sequence[Path], *, roots: Sequence[Path] = ()) -> Table[dict[str, Value]]:
    """The metadata of those `files` that have a row. Raises `InvalidArgument` with the line and the remedy.

    `roots` are the folders that were added, to which a row's path may be relative: by default, the files' common one.
    """
    sheet = read_sheet(csv_path)
    matched, unmatched = match_rows(sheet, files, roots)
    table: Table[dict[str, Value]] = Table(unmatched=unmatched)
    # Types must not depend on which files are added this time. Totals and footnotes have no say in them.
    rows = [row for row in sheet.rows if row.line in matched or _EXTENSION.search(row.file)]
    if len(rows) < len(sheet.rows) / 2:
        rows = sheet.rows
    columns = {name: {row.line: row.cells[name] for row in rows if name in row.cells} for name in sheet.columns}
    # Degrees have no thousands, so a point or a comma in them shows which of the two is the decimal sign.
    degrees = "".join(columns.get(sheet.find(*_LATITUDES) or "", {}).values())
    shown = {style for style, sign in (("point", "."), ("comma", ",")) if sign in degrees}
    locations = _take_locations(sheet, columns, table.warnings)
    typed = type_columns(sheet, columns, shown, table.warnings)
    if locations is not None:
        if "location" in typed:
            typed["location_name"] = typed.pop("location")
            table.warnings.append('column "location" is kept as "location_name", beside the coordinates')
        typed["location"] = locations
    _merge(sheet, matched, typed, table.rows)
    return table


def _merge(
    sheet: Sheet, matched: dict[int, Path], typed: dict[str, Mapping[int, Value]], rows: dict[Path, dict[str, Value]]
) -> None:
    origins: dict[tuple[Path, str], int] = {}
    for line, file in matched.items():
        fields = rows.setdefault(file, {})
        for name, values in typed.items():
            if line in values:
                origin = origins.setdefault((file, name), line)
                if fields.setdefault(name, values[line]) != values[line]:
                    raise sheet.error(line, f'{file.name} has another "{name}" on line {origin}; keep one row a file')


def _take_locations(sheet: Sheet, columns: dict[str, Cells], warnings: list[str]) -> dict[int, Location] | None:
    """Take the columns of latitude and longitude out of `columns`, as one place for each line."""
    north, east = sheet.find(*_LATITUDES), sheet.find(*_LONGITUDES)
    if not north or not east or "text" in (sheet.hints.get(north), sheet.hints.get(east)):
        return None
    latitudes = _degrees(sheet, north, columns.pop(north), "NS", "a latitude in degrees, from -90 to 90")
    longitudes = _degrees(sheet, east, columns.pop(east), "EW", "a longitude in degrees, from -180 to 180")
    for line in sorted(latitudes.keys() ^ longitudes.keys()):
        warnings.append(f"line {line} has only one of latitude and longitude, and gets no location")
    return {line: Location(latitudes[line], longitudes[line]) for line in latitudes if line in longitudes}


def _degrees(sheet: Sheet, name: str, cells: Cells, hemispheres: str, expected: str) -> dict[int, float]:
    values = {}
    for line, text in cells.items():
        if (value := read_degrees(text, hemispheres)) is not None:
            values[line] = value
        elif not is_missing(text):
            raise sheet.error(line, f'"{text}" is not {expected}; correct it, or head the column "{name}:text"')
    return values

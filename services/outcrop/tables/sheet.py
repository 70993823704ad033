"""A CSV file as a header and rows of clean text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from outcrop.errors import InvalidArgument

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50
_FILE_COLUMNS = ("file", "path", "filepath", "filename")
_OTHER_FILE_COLUMNS = (
    *("files", "imagepath", "imagefile", "imagename", "image", "document", "source", "photo"),
    *("arquivo", "ficheiro", "archivo", "fichier", "datei", "dateiname", "name"),
)
"""These may as well be metadata, so they name the file only where none of the first kind does."""
_HINT = re.compile(r"(.*?)\s*:\s*(text|dmy|mdy|point|comma)")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    cells: dict[str, str]
    """The other cells that are not empty, by column."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    columns: list[str]
    """Without the file's column. In lower case, with underscores for spaces."""
    hints: dict[str, str]
    """How to read a column, where its heading says so after a colon."""
    rows: list[Row]

    def find(self, *names: str) -> str | None:
        """The first column that has one of these names."""
        return _find(self.columns, names)

    def error(self, line: int, message: str) -> InvalidArgument:
        return _error(self.path, line, message)


def read_sheet(path: Path) -> Sheet:
    """Read a table that has a column of file names. The header is the first row that names such a column."""
    text = _read_text(path)
    delimiter, header_line, file_index = _find_header(path, text)
    records = (record for record in _records(path, text, delimiter, strict=True) if record[0] >= header_line)
    _, header = next(records)
    names, hints = _column_names(path, header_line, header)
    rows = []
    for line, cells in records:
        if not any(cells) or [cell.lower() for cell in cells] == [cell.lower() for cell in header]:
            continue
        if cells[0].startswith("#") and not any(cells[1:]):
            continue
        values = {}
        for index, cell in enumerate(cells):
            if not cell or index == file_index or (index == 0 and not names[0]):  # Row numbers have no heading.
                continue
            if index >= len(names) or not names[index]:
                fix = f'give the column a heading, or put quotes around a value that contains "{delimiter}"'
                raise _error(path, line, f'"{cell}" is in column {index + 1}, which has no heading; {fix}')
            values[names[index]] = cell
        rows.append(Row(line, cells[file_index] if file_index < len(cells) else "", values))
    if not rows:
        raise InvalidArgument(f"{path} has a header and no rows")
    columns = [name for index, name in enumerate(names) if name and index != file_index]
    return Sheet(path, delimiter, columns, hints, rows)


def _error(path: Path, line: int, message: str) -> InvalidArgument:
    return InvalidArgument(f"{path}, line {line}: {message}")


def _read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidArgument(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _error(path, line, 'this is not UTF-8 text; save the table as "CSV UTF-8"') from error
    if "\0" in text:
        raise InvalidArgument(f'{path} is not UTF-8 text; save the table as "CSV UTF-8"')
    if not text.strip():
        raise InvalidArgument(f"{path} is empty")
    return text


def _records(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it begins."""

    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and reader.line_num > line:
                _check_quotes(path, line, cells, delimiter)
            yield line, [_clean(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise _error(path, line, f"{error}; is a quote left open?") from error


def _check_quotes(path: Path, line: int, cells: list[str], delimiter: str) -> None:
    """A quote that is left open swallows the rows after it, which shows as file names inside a cell."""
    mark = re.escape(delimiter)
    if any(
        re.search(rf"\n(.*{mark})?[^\n{mark}]+\.(jpe?g|png|tiff?|pdf|docx|pptx)({mark}|\n\Z)", cell, re.I)
        for cell in cells
    ):
        raise _error(path, line, "a quote is left open, so the rows after it are read as one cell; close or double it")


def _clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace("\u00a0", " ")
    cell = cell.strip()
    # This formula is how exports keep a spreadsheet from dropping the zeros of 007.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _find_header(path: Path, text: str) -> tuple[str, int, int]:
    """The delimiter, the header's line and the index of the file's column."""
    starts = {mark: list(islice(_records(path, text, mark, strict=False), _TITLE_ROWS)) for mark in _DELIMITERS}
    for wanted in (_FILE_COLUMNS, _OTHER_FILE_COLUMNS):
        found = []
        for delimiter, records in starts.items():
            for line, cells in records:
                names = [_name(cell) for cell in cells]
                if sum(map(bool, names)) > 1 and (name := _find(names, wanted)):
                    found.append((line, -len(names), delimiter, names.index(name)))
        if found:
            line, _, delimiter, index = min(found)
            return delimiter, line, index
    first = text.strip().partition("\n")[0][:80]
    raise InvalidArgument(
        f'{path} has no header with a column "file" and at least one more, separated by commas, semicolons or tabs; '
        f'it begins "{first}"'
    )


def _find(columns: Sequence[str], names: Sequence[str]) -> str | None:
    plain = {re.sub("[_-]", "", column): column for column in reversed(columns)}
    return next((plain[name] for name in names if name in plain), None)


def _name(heading: str) -> str:
    return "_".join(heading.lower().removeprefix("# ").split())


def _column_names(path: Path, line: int, header: list[str]) -> tuple[list[str], dict[str, str]]:
    names: list[str] = []
    hints = {}
    for heading in header:
        hinted = _HINT.fullmatch(heading.lower())
        name = _name(hinted[1] if hinted else heading)
        if name and name in names:
            raise _error(path, line, f'two columns are named "{name}"; rename one')
        if hinted:
            hints[name] = hinted[2]
        names.append(name)
    return names, hints

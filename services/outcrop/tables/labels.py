"""A CSV file of the labels that people gave to files, or to the figures on their pages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from outcrop.errors import InvalidArgument
from outcrop.tables.columns import is_missing
from outcrop.tables.matching import Table, match_rows
from outcrop.tables.numerals import PLAIN, read_number
from outcrop.tables.sheet import Row, Sheet, read_sheet

_LABEL_COLUMN = re.compile(r"labels?_?\d*")
_OTHER_LABEL_COLUMNS = (
    "class",
    "classes",
    "category",
    "tag",
    "tags",
    "classe",
    "clase",
    "klasse",
    "rótulo",
    "etiqueta",
)
_LISTS = ("labels", "classes", "tags")
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(("val", "valid", "validation"), "validation")


@dataclass(frozen=True)
class Labelled:
    """The labels of a whole file, or of the figures on one of its pages."""

    labels: tuple[str, ...]
    page: int | None = None
    group: str | None = None
    """Files of one group are related, and stay in one fold."""
    split: str | None = None
    """In lower case. The usual spellings of "train", "validation" and "test" become those."""


def read_labels(csv_path: Path, files: Sequence[Path], *, roots: Sequence[Path] = ()) -> Table[list[Labelled]]:
    """The labels of those `files` that have any: one entry a file, or one a page. Arguments as in `read_metadata`."""
    sheet = read_sheet(csv_path)
    columns = _label_columns(sheet)
    matched, unmatched = match_rows(sheet, files, roots)
    table: Table[list[Labelled]] = Table(unmatched=unmatched)
    given = {row.line: [label for name in columns for label in _labels(row, name)] for row in sheet.rows}
    spellings = _usual_spellings([label for labels in given.values() for label in labels], table.warnings)
    page_column, group_column, split_column = sheet.find("page", "slide"), sheet.find("group"), sheet.find("split")
    entries: dict[tuple[Path, int | None], Labelled] = {}
    for row in sheet.rows:
        if row.line not in matched or not given[row.line]:
            continue
        file, page = matched[row.line], _page(sheet, row, page_column)
        group, split = _cell(row, group_column), _cell(row, split_column)
        if split:
            split = split.translate(PLAIN).lower().rstrip(".")
            split = SPLITS.get(split, split)
        before = entries.get((file, page), Labelled(()))
        for name, old, new in (("group", before.group, group), ("split", before.split, split)):
            if old and new and old != new:
                raise sheet.error(row.line, f'{file.name} is in the {name} "{new}" here, and in "{old}" above')
        labels = dict.fromkeys([*before.labels, *(spellings[label.casefold()] for label in given[row.line])])
        entries[file, page] = Labelled(tuple(labels), page, group or before.group, split or before.split)
    for (file, _), entry in entries.items():
        table.rows.setdefault(file, []).append(entry)
    if empty := [line for line in matched if not given[line]]:
        table.warnings.append(f"{len(empty)} row(s) have no label, the first on line {empty[0]}")
    return table


def _label_columns(sheet: Sheet) -> list[str]:
    if columns := [name for name in sheet.columns if _LABEL_COLUMN.fullmatch(name)]:
        return columns
    if other := sheet.find(*_OTHER_LABEL_COLUMNS):
        return [other]
    raise InvalidArgument(f'{sheet.path} has no column "label"; beside the file, it has {", ".join(sheet.columns)}')


def _labels(row: Row, column: str) -> list[str]:
    """A comma may belong to a name, as in "sandstone, fine", so it parts labels only under a heading in the plural."""
    parts = re.split(r"[;|\n,]" if column in _LISTS else r"[;|\n]", row.cells.get(column, ""))
    # "none" is a likely name for a class.
    labels = (" ".join(part.split()) for part in parts)
    return [label for label in labels if label and label.lower() not in ("n/a", "#n/a", "null", "nan", "-", "?")]


def _cell(row: Row, column: str | None) -> str | None:
    text = row.cells.get(column or "")
    return None if text is None or is_missing(text) else text


def _page(sheet: Sheet, row: Row, column: str | None) -> int | None:
    if (text := _cell(row, column)) is None:
        return None
    values = set(read_number(text.lstrip("0")).values())
    if len(values) != 1 or (page := values.pop()) < 1 or page % 1:
        raise sheet.error(row.line, f'"{text}" is not a page; write one number, counted from 1')
    return int(page)


def _usual_spellings(labels: list[str], warnings: list[str]) -> dict[str, str]:
    """Labels that differ only in letter case are one class, under its commonest spelling."""
    usual: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        if (first := usual.setdefault(label.casefold(), label)) != label:
            warnings.append(f'the label "{label}" is read as "{first}"')
    return usual

"""Figures as files, and tables as CSV that a spreadsheet opens without running anything."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path, PureWindowsPath
from typing import IO

from outcrop.client.results import Figure, Hit
from outcrop.errors import FailedPrecondition, NotFound
from outcrop.values import Location

_COLUMNS = ("id", "source", "page", "caption_label", "caption", "text", "kind", "subkind")


def export_figures(folder: Path, items: Iterable[Figure | Hit], image: Callable[[str], bytes]) -> int:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FailedPrecondition(f"{folder} is not an empty folder, and an export overwrites nothing.")
    rows = []
    for item in items:
        figure = item.figure if isinstance(item, Hit) else item
        try:
            name = save_picture(folder, figure, figure.id, image(figure.id)).name
        except NotFound:  # deleted since it was listed
            continue
        row = {"file": name, **({"score": item.score} if isinstance(item, Hit) else {})}
        row |= {column: getattr(figure, column) for column in _COLUMNS} | {"labels": "|".join(figure.labels)}
        row |= {f"predicted.{classifier}": prediction.label for classifier, prediction in figure.predictions.items()}
        rows.append(
            row | {f"metadata.{name}" if name in row else name: value for name, value in figure.metadata.items()}
        )
    columns = list(dict.fromkeys(column for row in rows for column in row)) or ["file", *_COLUMNS, "labels"]
    folder.mkdir(parents=True, exist_ok=True)
    # With a byte-order mark, without which Excel garbles accents.
    with (folder / "figures.csv").open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, columns, ([row.get(column) for column in columns] for row in rows))
    return len(rows)


def save_picture(folder: Path, figure: Figure, tag: str, data: bytes) -> Path:
    """Under a name made of its document's, its page and `tag`. An existing file of other content is kept."""
    stem = re.sub(r"[^\w.-]+", "_", PureWindowsPath(figure.source).stem)[:48].strip(".-") or "figure"
    name = f"{stem}{f'-p{figure.page}' if figure.page else ''}-{tag}"
    suffix = ".png" if data.startswith(b"\x89PNG") else ".jpg"
    path, copy = folder / f"{name}{suffix}", 1
    while path.exists() and path.read_bytes() != data:
        path = folder / f"{name}-{(copy := copy + 1)}{suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def write_csv(file: IO[str], columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    # Text is always quoted, so that a spreadsheet which splits at semicolons finds no formula inside it either.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, Location):
        value = f"{value.latitude}, {value.longitude}"
    if isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value.isoformat() if isinstance(value, date) else value

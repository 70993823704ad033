"""A folder of labelled images, for evaluation."""

import logging
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from outcrop.errors import InvalidArgument
from outcrop.tables.files import absolute, walk
from outcrop.tables.labels import SPLITS, read_labels

log = logging.getLogger(__name__)

_NOTES = (".csv", ".json", ".md", ".txt", ".xml", ".xmp", ".yaml", ".yml", ".tfw", ".jgw", ".pgw", ".prj")
"""What lies beside images without being one. Any other file is tried, so that a bad image gets reported."""


class Example(NamedTuple):
    path: Path
    label: str
    group: str | None = None
    split: str | None = None


def read_dataset(folder: Path, report: Callable[[str], None] = log.warning) -> list[Example]:
    """The examples in `folder`, sorted by path: from its labels.csv, or else from one folder for each class.

    Class folders may lie inside train, validation and test folders. An image with two labels is two examples.
    `report` is told of each row and file that is left out.
    """
    folder = absolute(folder)
    if not folder.is_dir():
        raise InvalidArgument(f"{folder} is not a folder")
    everything = list(walk([folder]))
    files = [file for file in everything if file.suffix.lower() not in _NOTES]
    csv_path = next((file for file in everything if file.parent == folder and file.name.lower() == "labels.csv"), None)
    examples = _from_table(csv_path, files, report) if csv_path else _from_folders(folder, files, report)
    if not examples:
        cause = (
            "no row of labels.csv gives a label to a file there"
            if csv_path
            else "it has no labels.csv or class folders"
        )
        raise InvalidArgument(f"{folder} holds no labelled images: {cause}")
    return sorted(examples, key=lambda example: example.path)


def _from_table(csv_path: Path, files: list[Path], report: Callable[[str], None]) -> list[Example]:
    table = read_labels(csv_path, files, roots=[csv_path.parent])
    for problem in (*table.unmatched, *table.warnings):
        report(f"{csv_path}: {problem}")
    return [
        Example(file, label, entry.group, entry.split)
        for file, entries in table.rows.items()
        for entry in entries
        for label in entry.labels
    ]


def _from_folders(folder: Path, files: list[Path], report: Callable[[str], None]) -> list[Example]:
    parents = {file: file.relative_to(folder).parts[:-1] for file in files}
    tops = {names[0].lower() for names in parents.values() if names}
    is_split = tops <= SPLITS.keys() and any(len(names) > 1 for names in parents.values())
    examples = []
    for file, names in parents.items():
        if len(names) > is_split:
            split = SPLITS[names[0].lower()] if is_split else None
            examples.append(Example(file, unicodedata.normalize("NFC", names[is_split]), None, split))
        elif tops:
            report(f"{file} is in no class folder, and is left out")
    return examples

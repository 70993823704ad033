"""Which file a row means."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from outcrop.tables.files import absolute
from outcrop.tables.sheet import Row, Sheet

T = TypeVar("T")

_FOREIGN = re.compile(r"[a-z]:/|//", re.I)
"""A Windows drive or share: the table was made on another computer."""


@dataclass(frozen=True)
class Unmatched:
    """A row that was not used."""

    line: int
    name: str
    reason: str

    def __str__(self) -> str:
        return f'line {self.line}: "{self.name}" {self.reason}' if self.name else f"line {self.line} {self.reason}"


@dataclass
class Table(Generic[T]):
    """What a CSV file says of each file."""

    rows: dict[Path, T] = field(default_factory=dict)
    """By absolute path. A file without a row is absent."""
    unmatched: list[Unmatched] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What was read in a way that the user may not expect."""


def match_rows(sheet: Sheet, files: Sequence[Path], roots: Sequence[Path]) -> tuple[dict[int, Path], list[Unmatched]]:
    """The file of each row, by its line, and the rows that have none."""
    finder = _Finder(absolute(sheet.path).parent, files, roots)
    matched, unmatched = {}, []
    for row in sheet.rows:
        found = finder.find(row.file) if row.file else []
        if len(found) == 1:
            matched[row.line] = found[0]
        else:
            unmatched.append(Unmatched(row.line, row.file, _reason(row, found)))
    return matched, unmatched


def _reason(row: Row, found: list[Path]) -> str:
    if not row.file:
        return "names no file"
    if found:
        return f"matches {len(found)} files, such as {found[0]} and {found[1]}; write its folder too"
    return "matches no file"


def _key(path: str | Path) -> str:
    return unicodedata.normalize("NFC", str(path)).replace("\\", "/")


class _Finder:
    def __init__(self, folder: Path, files: Sequence[Path], roots: Sequence[Path]) -> None:
        self._folder = folder
        self._files = list(dict.fromkeys(map(absolute, files)))
        self._exact = {_key(file): file for file in self._files}
        if not roots and self._files:
            roots = [Path(os.path.commonpath([file.parent for file in self._files]))]
        self._roots = [_key(absolute(root)) for root in roots]

    def find(self, name: str) -> list[Path]:
        """The files that `name` may mean. The first of these readings that fits any file decides."""
        name = _key(name)
        if file := self._exact.get(posixpath.normpath(posixpath.join(_key(self._folder), name))):
            return [file]
        if _FOREIGN.match(name):
            return self._by_foreign_path(name.lower())
        beside = self._folder / name
        if os.path.isfile(beside) and (file := self._real.get(os.path.realpath(beside))):  # noqa: PTH113
            return [file]
        places = {posixpath.normpath(posixpath.join(root, name)) for root in self._roots}
        if found := [self._exact[place] for place in sorted(places) if place in self._exact]:
            return found
        if os.path.isfile(beside):  # noqa: PTH113
            return []  # The row is about a file that is not being added, not about its namesake.
        tail = "/" + posixpath.normpath(name).lstrip("/")
        return self._by_tail.get(tail) or self._by_loose_tail.get(tail.lower(), [])

    def _by_foreign_path(self, name: str) -> list[Path]:
        """The file whose whole path below an added folder ends `name`."""
        for tail in _tails(name):
            if found := [file for root in self._roots for file in self._by_loose_tail.get(root.lower() + tail, [])]:
                return list(dict.fromkeys(found))
        return []

    @cached_property
    def _real(self) -> dict[str, Path]:
        return {os.path.realpath(file): file for file in self._files}

    @cached_property
    def _by_tail(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for key, file in self._exact.items():
            for tail in _tails(key):
                index[tail].append(file)
        return index

    @cached_property
    def _by_loose_tail(self) -> dict[str, list[Path]]:
        """In any letter case, and with or without the extension, which Windows hides."""
        index: dict[str, list[Path]] = defaultdict(list)
        for tail, files in self._by_tail.items():
            for form in {tail.lower(), posixpath.splitext(tail.lower())[0]}:
                index[form] += files
        return index


def _tails(path: str) -> list[str]:
    """/a/b/c, /b/c and /c."""
    return [path[slash.start() :] for slash in re.finditer("/", path)]

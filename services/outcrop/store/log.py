"""The change log: entries numbered from 1 without gaps. Whoever creates the next number commits."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from outcrop.internal.v1.store_pb2 import DocumentChange, DocumentRecord, LogEntry
from outcrop.store.blobs import Blobs


class Cursor(NamedTuple):
    """How far a follower has read."""

    sequence: int = 0
    token: str = ""


class Log:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def append(self, sequence: int, entry: LogEntry) -> None:
        """Raises FileExistsError if another writer took that number."""
        self._blobs.create(_key(sequence), entry.SerializeToString())

    def after(self, sequence: int) -> Iterator[tuple[Cursor, LogEntry]]:
        for number in itertools.count(sequence + 1):
            try:
                entry = LogEntry.FromString(self._blobs.read(_key(number)))
            except FileNotFoundError:
                return
            yield Cursor(number, entry.token), entry

    def holds(self, cursor: Cursor) -> bool:
        """False for a cursor into another log: that of another store, or one that a backup has replaced."""
        return not cursor.sequence or next(self.after(cursor.sequence - 1), (None,))[0] == cursor

    def record(self, change: DocumentChange) -> DocumentRecord | None:
        """None if a later entry has replaced the revision; following the log on reaches that one."""
        try:
            return DocumentRecord.FromString(self._blobs.read(change.record_key))
        except FileNotFoundError:
            return None


def _key(sequence: int) -> str:
    return f"log/{sequence // 10_000:08d}/{sequence % 10_000:04d}"

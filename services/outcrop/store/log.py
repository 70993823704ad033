"""The change log: entries numbered from 1 without gaps. Whoever creates the next number commits."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outcrop.internal.v1.store_pb2 import DocumentChange, DocumentRecord, LogEntry
from outcrop.store.blobs import Blobs

_AHEAD = 256


class Cursor(NamedTuple):
    """How far a follower has read."""

    sequence: int = 0
    token: str = ""


class Log:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def append(self, sequence: int, entry: LogEntry) -> None:
        """Raises FileExistsError if another writer took that number."""
        self._blobs.create(entry_key(sequence), entry.SerializeToString())

    def after(self, sequence: int) -> Iterator[tuple[Cursor, LogEntry]]:
        """The first entry, or the lack of one, costs one read. The longer the log proves, the further it reads ahead.

        The read that ends it is made after the last entry has been used.
        """
        start = sequence
        while True:
            numbers = range(sequence + 1, sequence + 1 + min(max(1, (sequence - start) // 2), _AHEAD))
            entries = self._blobs.map(self._entry, numbers) if len(numbers) > 1 else [self._entry(numbers[0])]
            for entry in entries:
                if entry is None:
                    break
                sequence += 1
                yield Cursor(sequence, entry.token), entry
            if sequence < numbers[0]:
                return

    def replay(self, sequence: int) -> Iterator[tuple[Cursor, LogEntry, list[tuple[str, DocumentRecord]]]]:
        """As `after`, with each entry's records and their collections' uids. Those since replaced are left out."""

        def with_records(step: tuple[Cursor, LogEntry]) -> tuple[Cursor, LogEntry, list[tuple[str, DocumentRecord]]]:
            found = ((change.collection_uid, self.record(change)) for change in step[1].documents)
            return *step, [(uid, record) for uid, record in found if record]

        while True:
            complete = True
            for cursor, entry, records in self._blobs.map(with_records, self.after(sequence)):
                sequence, complete = cursor.sequence, complete and len(records) == len(entry.documents)
                yield cursor, entry, records
            if complete:  # else the entry that replaced a record may be newer than the read that found the log's end
                return

    def holds(self, cursor: Cursor) -> bool:
        """False for a cursor into another log: that of another store, or one that a backup has replaced."""
        return not cursor.sequence or next(self.after(cursor.sequence - 1), (None,))[0] == cursor

    def record(self, change: DocumentChange) -> DocumentRecord | None:
        """None if a later entry has replaced the revision; following the log on reaches that one."""
        try:
            return DocumentRecord.FromString(self._blobs.read(change.record_key))
        except FileNotFoundError:
            return None

    def _entry(self, sequence: int) -> LogEntry | None:
        try:
            return LogEntry.FromString(self._blobs.read(entry_key(sequence)))
        except FileNotFoundError:
            return None


def entry_key(sequence: int) -> str:
    return f"log/{sequence // 10_000:08d}/{sequence % 10_000:04d}"


def entry_number(key: str) -> int:
    """0 if it is no entry's key."""
    parts = re.fullmatch(r"log/(\d{8})/(\d{4})", key)
    return int(parts[1] + parts[2]) if parts else 0

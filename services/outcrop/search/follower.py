"""Keeps the index in step with the store, by applying the change log in order.

So no late writer can undo a delete, and an index that is lost or behind is brought up to date by the same code,
without running a model. Of the services that share an index, the leader writes, and the others watch its cursor.
"""

import logging
import threading
import time
from collections.abc import Callable

from outcrop.errors import OutcropError, Unavailable
from outcrop.internal.v1.store_pb2 import DocumentRecord, LogEntry
from outcrop.search.index.contract import Index
from outcrop.search.writer import Writer
from outcrop.store.blobs import Blobs
from outcrop.store.log import Cursor, Log

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SHARED_SECONDS = 0.1  # other services wait for this one to see an entry, and then to save its cursor
_WATCH_SECONDS = 0.02
_CHECK_SECONDS = 1
_UPKEEP_SECONDS = 30
_STALL_SECONDS = 20


class Follower:
    def __init__(self, blobs: Blobs, index: Index, leads: Callable[[], bool] = lambda: True) -> None:
        self._log = Log(blobs)
        self._index = index
        self._writer = Writer(blobs, index)
        self._leads = lambda: not index.shared or leads()
        self._changed = threading.Condition()
        self._wanted = threading.Event()
        self._stopped = False
        self._cursor = Cursor()
        self._saved: Cursor | None = None
        """What this service last saved. None while it is not the writer."""
        self._unconfirmed = False
        """It has written since it last knew that it led."""
        self._caught_up = False
        self.refills = 0
        """Rises before the index is emptied. What was read from it while this rose may be incomplete."""
        self._saved_at = self._checked_at = self._tidied_at = time.monotonic()
        self._problem = ""
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join()

    def wait_for(self, sequence: int, wanted: Callable[[], bool]) -> int:
        """Returns `refills` once the index holds the log up to `sequence`, and all that it held at the start."""
        with self._changed:
            seen, moved_at = self._cursor, time.monotonic()
            while not (self._caught_up and self._cursor.sequence >= sequence):
                if seen != self._cursor or self._saved or not self._index.shared:
                    seen, moved_at = self._cursor, time.monotonic()
                elif time.monotonic() > moved_at + _STALL_SECONDS:
                    raise Unavailable("The index is behind the store, and no search service is writing to it.")
                if self._problem or self._stopped or not wanted():
                    raise Unavailable(f"The index is behind the store. {self._problem}".strip())
                self._wanted.set()
                self._changed.wait(_POLL_SECONDS if self._saved else _WATCH_SECONDS)
            return self.refills

    def doubt(self) -> None:
        """Holds queries back until the index has been looked over, and filled again if a part is lost."""
        with self._changed:
            self._move(self._cursor, caught_up=False)
            self._checked_at = 0

    def _follow(self) -> None:
        while True:
            try:
                self._wanted.clear()
                if self._leads():
                    self._write()
                else:
                    self._watch()
                self._problem = ""
            except Exception as error:
                if not self._problem:
                    foreseen = isinstance(error, OSError | OutcropError)
                    log.error("The index cannot follow the store, and keeps trying: %s", error, exc_info=not foreseen)
                self._problem, self._checked_at = f"It failed with: {error}", 0
            if self._stopped:
                return
            self._wanted.wait(_SHARED_SECONDS if self._index.shared and self._saved else _POLL_SECONDS)

    def _watch(self) -> None:
        self._step_down()
        cursor = self._index.saved_cursor()
        if cursor is not None and (cursor == self._cursor or self._log.holds(cursor)):
            stays = self._caught_up and cursor.sequence >= self._cursor.sequence  # a refill begins by going back
            self._move(cursor, caught_up=stays or not next(self._log.after(cursor.sequence), None))
        else:
            self._move(Cursor(), caught_up=False)

    def _write(self) -> None:
        if self._saved is None or not self._intact():
            self._open()
        for cursor, entry, records in self._log.replay(self._cursor.sequence):
            if not self._apply(entry, records):
                break
            self._move(cursor)
            self._problem = ""
            if not self._intact():
                return self._open()
            self._upkeep(at_end=False)
        else:
            self._move(self._cursor, caught_up=True)
        return self._upkeep(at_end=True) if self._leads() else self._step_down()

    def _apply(self, entry: LogEntry, records: list[tuple[str, DocumentRecord]]) -> bool:
        """False if it had to stop. An entry may hold hundreds of documents, and the lead is kept by asking for it."""
        for uid, record in records:
            if self._stopped or not self._leads():
                return False
            self._unconfirmed = True
            self._writer.apply_document(uid, record)
        if not self._leads():
            return False
        self._unconfirmed = False
        self._writer.drop_collections(entry)
        return True

    def _open(self) -> None:
        self._saved = None
        self._move(Cursor(), caught_up=False)
        if not self._log.holds(cursor := self._index.load_cursor()):
            self._index.clear()
            cursor = Cursor()
        # Before any point, so that others do not take a refilling index for whole.
        if self._index.shared or self._index.saved_cursor() != cursor:
            self._index.save_cursor(cursor)
        self._saved = cursor
        self._move(cursor)

    def _step_down(self) -> None:
        """A write that came after its successor's may have undone that. The cursor goes back, so that it is redone."""
        if self._saved is not None and (self._unconfirmed or self._cursor != self._saved):
            self._index.save_cursor(self._cursor)
        self._saved, self._unconfirmed = None, False

    def _intact(self) -> bool:
        """False if a part of the index was deleted, or another service has moved the cursor."""
        if time.monotonic() < self._checked_at + _CHECK_SECONDS:
            return True
        saved = self._index.saved_cursor()
        if saved is None:
            log.warning("The index has been deleted, or a part of it. It is filled again from the store.")
        self._checked_at = time.monotonic()
        return saved == self._saved

    def _upkeep(self, *, at_end: bool) -> None:
        now, shared = time.monotonic(), self._index.shared
        due = now > self._saved_at + (_SHARED_SECONDS if shared else _UPKEEP_SECONDS) or (shared and at_end)
        if self._cursor != self._saved and (due or self._stopped):
            self._index.save_cursor(self._cursor, self._saved)
            self._saved, self._saved_at = self._cursor, now
        if not self._stopped:
            self._index.maintain()
            if now > self._tidied_at + _UPKEEP_SECONDS:
                self._tidied_at = now
                self._writer.drop_unused_vectors()

    def _move(self, cursor: Cursor, *, caught_up: bool | None = None) -> None:
        with self._changed:
            if self._caught_up and caught_up is False:
                self.refills += 1
            self._cursor = cursor
            self._caught_up = self._caught_up if caught_up is None else caught_up
            self._changed.notify_all()

"""A local SQLite copy of the catalogue, made by following the log. It can be deleted at any time."""

import contextlib
import json
import logging
import math
import queue
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from outcrop import scope
from outcrop.internal.v1.store_pb2 import DocumentRecord, ItemChange
from outcrop.store.facets import document_facets, figure_facets, metadata_facet
from outcrop.store.log import Cursor, Log
from outcrop.store.records import COLLECTION
from outcrop.store.sql_filter import kilometres
from outcrop.store.view import View

_FRESH_SECONDS = 0.2
_SCHEMA_VERSION = 2
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE cursor (sequence INTEGER, token TEXT);
INSERT INTO cursor VALUES (0, '');
CREATE TABLE obsolete (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE items (collection TEXT, kind TEXT, name TEXT, value BLOB, PRIMARY KEY (collection, kind, name));
CREATE TABLE documents (
    collection TEXT, id TEXT, state INTEGER, generation INTEGER, bulk INTEGER, sequence INTEGER, readers TEXT,
    figures INTEGER, task INTEGER, record BLOB, PRIMARY KEY (collection, id));
CREATE INDEX documents_pending ON documents (collection, bulk, sequence, id, task) WHERE state = 1;
CREATE INDEX documents_by_state ON documents (collection, state, generation, figures, readers);
CREATE INDEX documents_by_change ON documents (collection, sequence, id);
CREATE TABLE tallies (
    collection TEXT, state INTEGER, generation INTEGER, bulk INTEGER, documents INTEGER, figures INTEGER,
    PRIMARY KEY (collection, state, generation, bulk)) WITHOUT ROWID;
CREATE TRIGGER added AFTER INSERT ON documents BEGIN
    INSERT INTO tallies VALUES (new.collection, new.state, new.generation, new.bulk, 1, new.figures)
    ON CONFLICT (collection, state, generation, bulk)
    DO UPDATE SET documents = documents + 1, figures = figures + new.figures;
END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN
    UPDATE tallies SET documents = documents - 1, figures = figures - old.figures
    WHERE (collection, state, generation, bulk) = (old.collection, old.state, old.generation, old.bulk);
    DELETE FROM tallies WHERE collection = old.collection AND documents = 0;
END;
CREATE TABLE figures (n INTEGER PRIMARY KEY, collection TEXT, id TEXT, document TEXT, position INTEGER, record BLOB);
CREATE UNIQUE INDEX figures_by_id ON figures (collection, id);
CREATE INDEX figures_in_order ON figures (collection, document, position);
CREATE TABLE facets (
    figure INTEGER, facet TEXT, value, collection TEXT, longitude REAL, PRIMARY KEY (figure, facet, value)
) WITHOUT ROWID;
CREATE INDEX facets_by_value ON facets (collection, facet, value);
CREATE TABLE fields (collection TEXT, facet TEXT, PRIMARY KEY (collection, facet)) WITHOUT ROWID;
PRAGMA user_version = {_SCHEMA_VERSION};
COMMIT;
"""

logger = logging.getLogger(__name__)


class Mirror:
    def __init__(self, path: Path, log: Log) -> None:
        self._path = path
        self._log = log
        self._looked = -math.inf
        self._writing = threading.Lock()
        self._readers: queue.SimpleQueue[sqlite3.Connection] = queue.SimpleQueue()
        self.changed = threading.Condition()
        """Notified when `cursor` has moved."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.cursor = self._open()

    @contextlib.contextmanager
    def view(self) -> Iterator[View]:
        """A snapshot that holds every write which has been acknowledged, by this process or another."""
        # On S3 each look at the log is a round trip, so one look after a call's arrival serves that call for a while.
        now, arrived = time.monotonic(), scope.current.get().started
        if arrived is None or self._looked < max(arrived, now - _FRESH_SECONDS):
            if next(self._log.after(self.cursor.sequence), None):
                self.catch_up()
            self._looked = max(self._looked, now)
        try:
            db = self._readers.get_nowait()
        except queue.Empty:
            db = self._connect()
        db.execute("BEGIN")
        try:
            yield View(db)
        finally:
            db.rollback()
            self._readers.put(db)

    def catch_up(self) -> None:
        with self._writing:
            cursor = self.cursor
            with self._db:
                for cursor, entry, records in self._log.replay(cursor.sequence):  # noqa: B020
                    for uid, record in records:
                        self._apply_document(uid, record, cursor.sequence)
                    # After the documents: one entry may hold a write to a collection and that collection's deletion.
                    for item in entry.items:
                        self._apply_item(item)
                    self._db.executemany("INSERT OR IGNORE INTO obsolete VALUES (?)", [(k,) for k in entry.obsolete])
                if cursor == self.cursor:
                    return
                self._db.execute("UPDATE cursor SET sequence = ?, token = ?", cursor)
            with self.changed:
                self.cursor = cursor
                self.changed.notify_all()

    def forget_obsolete(self, keys: list[str]) -> None:
        with self._writing, self._db:
            self._db.executemany("DELETE FROM obsolete WHERE key = ?", [(key,) for key in keys])

    def close(self) -> None:
        while not self._readers.empty():
            self._readers.get().close()
        with self._writing:
            self._db.close()

    def _open(self) -> Cursor:
        with contextlib.suppress(sqlite3.DatabaseError):
            self._db = self._connect()
            cursor = Cursor(*self._db.execute("SELECT * FROM cursor").fetchone())
            if self._db.execute("PRAGMA user_version").fetchone()[0] == _SCHEMA_VERSION and self._log.holds(cursor):
                return cursor
        logger.info("Building the catalogue's local copy from the store.")
        for stale in self._path.parent.glob(f"{self._path.name}*"):
            stale.unlink()
        self._db = self._connect()
        self._db.executescript(_SCHEMA)
        return Cursor()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        db.create_function("kilometres", 4, kilometres, deterministic=True)
        return db

    def _apply_item(self, item: ItemChange) -> None:
        key = (item.collection_uid, item.kind, item.name)
        if item.HasField("value"):
            self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", (*key, item.value))
            return
        if item.kind == COLLECTION and (collection := View(self._db).collection(item.name)):
            for table in ("items", "documents", "figures", "facets", "fields"):
                self._db.execute(f"DELETE FROM {table} WHERE collection = ?", (collection.uid,))
        self._db.execute("DELETE FROM items WHERE (collection, kind, name) = (?, ?, ?)", key)

    def _apply_document(self, uid: str, record: DocumentRecord, sequence: int) -> None:
        db, document = self._db, record.document
        own = "FROM figures WHERE collection = ? AND document = ?"
        db.execute(f"DELETE FROM facets WHERE figure IN (SELECT n {own})", (uid, document.id))
        db.execute(f"DELETE {own}", (uid, document.id))
        fields = [(uid, metadata_facet(name, value)) for name, value in document.metadata.items()]
        db.executemany("INSERT OR IGNORE INTO fields VALUES (?, ?)", fields)
        shared = document_facets(document)
        for position, figure in enumerate(record.figures):
            row = (uid, figure.figure.id, document.id, position, figure.SerializeToString())
            n = db.execute("INSERT INTO figures VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            facets = figure_facets(shared, figure.figure)
            rows: list[tuple] = [(n, *term.split("=", 1), uid, None) for term in facets.terms]
            rows += [(n, facet, number, uid, None) for facet, number in facets.numbers.items()]
            rows += [(n, facet, latitude, uid, longitude) for facet, (latitude, longitude) in facets.places.items()]
            db.executemany("INSERT OR IGNORE INTO facets VALUES (?, ?, ?, ?, ?)", rows)
        count = len(record.figures)
        record.ClearField("figures")
        readers = json.dumps(list(document.readers))
        head = (uid, document.id, document.state, record.generation, record.bulk, sequence, readers, count)
        db.execute("DELETE FROM documents WHERE collection = ? AND id = ?", (uid, document.id))
        values = (*head, record.task_number, record.SerializeToString())
        db.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

"""Questions to one snapshot of the catalogue. `uid` is a collection's."""

import functools
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord, FigureRecord, ItemChange
from outcrop.store.facets import EVERYONE
from outcrop.store.log import Cursor
from outcrop.store.records import COLLECTION, public_figure
from outcrop.store.sql_filter import where
from outcrop.v1.collections_pb2 import CollectionCounts
from outcrop.v1.documents_pb2 import DOCUMENT_STATE_FAILED, DOCUMENT_STATE_PENDING, DOCUMENT_STATE_READY
from outcrop.v1.resources_pb2 import Figure

Groups = frozenset[str] | None
"""The reader groups of the person who asks. None may see everything."""

_VISIBLE = """(:groups IS NULL OR readers = '[]' OR EXISTS (
    SELECT 1 FROM json_each(readers) WHERE value IN (SELECT value FROM json_each(:groups))))"""


class StoredFigure(NamedTuple):
    document: DocumentRecord
    """Without its figures."""
    record: FigureRecord
    position: int

    def public(self) -> Figure:
        return public_figure(self.document, self.record)


def may_read(groups: Groups, record: DocumentRecord) -> bool:
    readers = record.document.readers
    return not record.deleted and (groups is None or not readers or not groups.isdisjoint(readers))


class View:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def item(self, uid: str, kind: str, name: str) -> bytes | None:
        return self._one("SELECT value FROM items WHERE (collection, kind, name) = (?, ?, ?)", uid, kind, name)

    def items(self, uid: str, kind: str, after: str = "") -> Iterator[tuple[str, bytes]]:
        """Names and values, by name."""
        query = "SELECT name, value FROM items WHERE collection = ? AND kind = ? AND name > ? ORDER BY name"
        return self._db.execute(query, (uid, kind, after))

    def all_items(self) -> list[ItemChange]:
        rows = self._db.execute("SELECT collection, kind, name, value FROM items")
        return [ItemChange(collection_uid=uid, kind=kind, name=name, value=value) for uid, kind, name, value in rows]

    def has_items(self, uid: str, kind: str) -> bool:
        return bool(self._one("SELECT 1 FROM items WHERE collection = ? AND kind = ? LIMIT 1", uid, kind))

    def cursor(self) -> Cursor:
        """The last log entry that this snapshot holds."""
        return Cursor(*self._db.execute("SELECT * FROM cursor").fetchone())

    def collection(self, name: str) -> CollectionRecord | None:
        value = self.item("", COLLECTION, name)
        return None if value is None else CollectionRecord.FromString(value)

    def collections(self, after: str = "") -> list[CollectionRecord]:
        return [CollectionRecord.FromString(value) for _, value in self.items("", COLLECTION, after)]

    def collection_of(self, uid: str) -> CollectionRecord | None:
        return next((record for record in self.collections() if record.uid == uid), None)

    def counts(self, collection: CollectionRecord, groups: Groups) -> CollectionCounts:
        source = (
            "sum(documents), sum(figures) FROM tallies" if groups is None else "count(*), sum(figures) FROM documents"
        )
        query = f"""SELECT state, generation < :generation, {source}
            WHERE collection = :uid AND state > 0 AND {"1" if groups is None else _VISIBLE} GROUP BY 1, 2"""
        counts = CollectionCounts()
        parameters = {"uid": collection.uid, "generation": collection.generation, "groups": _json(groups)}
        for state, outdated, documents, figures in self._db.execute(query, parameters):
            counts.documents += documents
            counts.figures += figures
            counts.pending_documents += documents * (state == DOCUMENT_STATE_PENDING)
            counts.failed_documents += documents * (state == DOCUMENT_STATE_FAILED)
            counts.outdated_documents += documents * (state == DOCUMENT_STATE_READY and outdated)
        return counts

    def document(self, uid: str, document_id: str, *, with_figures: bool = False) -> DocumentRecord | None:
        """The latest revision, which may be a tombstone."""
        value = self._one("SELECT record FROM documents WHERE collection = ? AND id = ?", uid, document_id)
        if value is None:
            return None
        record = DocumentRecord.FromString(value)
        if with_figures:
            query = "SELECT record FROM figures WHERE collection = ? AND document = ? ORDER BY position"
            record.figures.extend(
                FigureRecord.FromString(row) for (row,) in self._db.execute(query, (uid, document_id))
            )
        return record

    def documents(self, uid: str, groups: Groups, state: int = 0, after: str = "") -> Iterator[DocumentRecord]:
        """By id, without their figures. State 0 is any."""
        query = f"""SELECT record FROM documents WHERE collection = :uid AND id > :after AND +state > 0
            AND :state IN (0, state) AND {_VISIBLE} ORDER BY id"""
        rows = self._db.execute(query, {"uid": uid, "after": after, "state": state, "groups": _json(groups)})
        return (DocumentRecord.FromString(row) for (row,) in rows)

    def document_ids(self, uid: str) -> list[str]:
        """Those of tombstones too."""
        return [
            name for (name,) in self._db.execute("SELECT id FROM documents WHERE collection = ? ORDER BY id", (uid,))
        ]

    def changes(self, uid: str, sequence: int, after: str) -> Iterator[tuple[int, DocumentRecord]]:
        """Documents and tombstones without their figures, by the number of their last log entry and then by id."""
        query = """SELECT sequence, record FROM documents WHERE collection = ? AND (sequence, id) > (?, ?)
            ORDER BY sequence, id"""
        return ((n, DocumentRecord.FromString(row)) for n, row in self._db.execute(query, (uid, sequence, after)))

    def backlog(self, *, bulk: bool) -> int:
        """How many documents of all collections are pending."""
        return self._one("SELECT sum(documents) FROM tallies WHERE state = 1 AND bulk = ?", bulk) or 0

    def backlogs(self) -> Iterator[tuple[CollectionRecord, int, int, int]]:
        """Each collection that has work for ingest, with its numbers of single, bulk and outdated documents."""
        query = """SELECT total(documents * (state = 1 AND NOT bulk)), total(documents * (state = 1 AND bulk)),
            total(documents * (state = 2 AND generation < ?)) FROM tallies WHERE collection = ?"""
        for record in self.collections():
            single, bulk, outdated = map(int, self._db.execute(query, (record.generation, record.uid)).fetchone())
            if single or bulk or outdated:
                yield record, single, bulk, outdated

    def pending(self, uid: str, most: int, *, bulk: bool) -> Iterator[tuple[str, str, int]]:
        """The collection's uid, the id and the task number of the documents that have waited longest."""
        query = """SELECT collection, id, task FROM documents INDEXED BY documents_pending
            WHERE state = 1 AND collection = ? AND bulk = ? ORDER BY sequence LIMIT ?"""
        return self._db.execute(query, (uid, bulk, most))

    def outdated(self, collection: CollectionRecord, most: int) -> Iterator[tuple[str, str, int]]:
        query = (
            "SELECT collection, id, task FROM documents WHERE collection = ? AND state = ? AND generation < ? LIMIT ?"
        )
        return self._db.execute(query, (collection.uid, DOCUMENT_STATE_READY, collection.generation, most))

    def figures(
        self, uid: str, clauses: Iterable[Clause] = (), after: tuple[str, int] = ("", -1)
    ) -> Iterator[StoredFigure]:
        """By document id and position, which `after` also gives."""
        condition, parameters = where(uid, clauses)
        query = f"""SELECT document, position, record FROM figures f
            WHERE collection = ? AND (document, position) > (?, ?) AND {condition} ORDER BY document, position"""
        return self._figures(uid, self._db.execute(query, (uid, *after, *parameters)))

    def figures_by_id(self, uid: str, ids: Iterable[str], groups: Groups) -> dict[str, StoredFigure]:
        """Those that exist and may be seen."""
        query = """SELECT document, position, record FROM json_each(?) j CROSS JOIN figures f
            WHERE collection = ? AND f.id = j.value"""
        found = self._figures(uid, self._db.execute(query, (json.dumps(list(ids)), uid)))
        return {figure.record.figure.id: figure for figure in found if may_read(groups, figure.document)}

    def count_by(
        self, uid: str, by: Sequence[tuple[Sequence[str], str]], clauses: Iterable[Clause]
    ) -> Iterator[tuple[Any, ...]]:
        """Rows of a facet and a value for each of `by`, then a count.

        Each of `by` is the facets of one field, and the `strftime` format that groups its times.
        """
        condition, parameters = where(uid, clauses)
        columns = "".join(
            f"t{n}.facet, iif(t{n}.facet GLOB 'time:*', strftime(?, t{n}.value, 'unixepoch'), t{n}.value), "
            for n in range(len(by))
        )
        joins = "".join(
            f" LEFT JOIN facets t{n} ON t{n}.figure = f.n AND t{n}.facet IN ({', '.join('?' * len(facets))})"
            for n, (facets, _) in enumerate(by)
        )
        keys = ", ".join(f"{2 * n + 2}, {2 * n + 1}" for n in range(len(by)))
        query = f"SELECT {columns}count(*) FROM figures f{joins} WHERE f.collection = ? AND {condition}"
        given = (*(grouping for _, grouping in by), *(facet for facets, _ in by for facet in facets), uid, *parameters)
        return self._db.execute(query + (f" GROUP BY {keys} ORDER BY {keys}" if by else ""), given)

    def fields(self, uid: str) -> list[str]:
        """The facets of every metadata field that the collection has held."""
        return [facet for (facet,) in self._db.execute("SELECT facet FROM fields WHERE collection = ?", (uid,))]

    def holds(self, uid: str, facet: str, groups: frozenset[str]) -> bool:
        """Whether a figure that these groups may read has the facet."""
        query = """SELECT 1 FROM facets t CROSS JOIN facets r WHERE t.collection = ? AND t.facet = ?
            AND r.figure = t.figure AND r.facet = 'reader' AND +r.value IN (SELECT value FROM json_each(?)) LIMIT 1"""
        return bool(self._one(query, uid, facet, _json(groups | {EVERYONE})))

    def obsolete(self) -> list[str]:
        return [key for (key,) in self._db.execute("SELECT key FROM obsolete")]

    def _figures(self, uid: str, rows: Iterable[tuple[str, int, bytes]]) -> Iterator[StoredFigure]:
        document = functools.lru_cache(64)(functools.partial(self.document, uid))
        for document_id, position, record in rows:
            if parent := document(document_id):
                yield StoredFigure(parent, FigureRecord.FromString(record), position)

    def _one(self, query: str, *parameters: object) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return row and row[0]


def _json(groups: Groups) -> str | None:
    return None if groups is None else json.dumps(sorted(groups))

"""An import: uploads what is new or changed, waits for it, and reports on every file."""

import hashlib
import sys
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from outcrop.batches import batches
from outcrop.cli.collections import settle
from outcrop.cli.common import complain, count
from outcrop.cli.inputs import Failures, each_file, find_files
from outcrop.cli.output import Advance, plain, print_json, progress
from outcrop.client import Client, Document
from outcrop.client.inputs import path_id
from outcrop.errors import Cause, InvalidArgument, UnreadableFile
from outcrop.fitted_spaces import is_fitted
from outcrop.tables import Table, read_labels, read_metadata
from outcrop.tables.files import absolute

_WATCHED = 32  # documents are ingested about in order, so only the oldest are asked after


class Import:
    """The tables are read when it is made, so that a wrong one stops the import before it starts."""

    def __init__(
        self,
        paths: Sequence[str],
        *,
        labels: str | None = None,
        metadata: str | None = None,
        readers: list[str] | None = None,
    ) -> None:
        self._failures = Failures()
        self._tally: Counter[str] = Counter()
        self._readers = readers
        tables = [Path(table) for table in (labels if labels != "folders" else None, metadata) if table]
        self._files = find_files(paths, besides=tables)
        roots = [absolute(path) for path in paths if Path(path).is_dir()]
        self._metadata = (
            self._rows(metadata, read_metadata(Path(metadata), self._files, roots=roots)) if metadata else {}
        )
        self._labels: dict[Path, Any] = {}
        if labels == "folders":
            self._labels = {file: [_class_folder(file, roots)] for file in self._files}
        elif labels:
            rows = self._rows(labels, read_labels(Path(labels), self._files, roots=roots))
            for file, entries in rows.items():
                self._labels[file] = {entry.page: entry.labels for entry in entries}
                # Training and evaluation read these two fields, to keep related figures on one side.
                given = {name: value for name in ("group", "split") if (value := getattr(entries[0], name))}
                self._metadata[file] = given | self._metadata.get(file, {})

    def run(self, client: Client, *, as_json: bool = False, wait: bool = True) -> int:
        """Returns the exit status."""
        self._client, self._as_json = client, as_json
        self._waiting: deque[tuple[str, str]] = deque()
        if self._files:
            client.create_collection()  # a model that is missing fails here, once, and not for every file
        with progress("Adding") as advance:
            for files in batches(self._files, 200):
                self._known = {document.id: document for document in client.find_documents(map(path_id, files))}
                for _, (document, change) in each_file(files, self._send, self._failures):
                    if document.state == "pending" and wait:
                        self._waiting.append((document.id, change))
                    else:
                        self._report(document, change)
                    advance(self._done, len(self._files))
                self._collect(advance, 0)
            while self._waiting:
                self._collect(advance, 1)
        if wait and self._files and any(map(is_fitted, client.status().spaces)):
            settle(client)  # a fitted space finds new figures only once it has a version
        self._summarise(wait)
        return self._failures.status

    @property
    def _done(self) -> int:
        return self._failures.count + sum(self._tally[change] for change in ("added", "replaced", "unchanged"))

    def _send(self, file: Path) -> tuple[Document, str]:
        given: dict[str, Any] = {
            "metadata": self._metadata.get(file),
            "readers": self._readers,
            "labels": self._labels.get(file),
        }
        known = self._known.get(path_id(file))
        try:
            if known and known.state != "failed" and known.size_bytes == file.stat().st_size:
                with file.open("rb") as stream:
                    if hashlib.file_digest(stream, "sha256").hexdigest() == known.sha256:
                        has_news = any(value is not None for value in given.values())
                        return self._client.update(known.id, **given) if has_news else known, "unchanged"
            return self._client.add(
                file, **given, wait=False, bulk=len(self._files) > 1
            ), "replaced" if known else "added"
        except UnreadableFile:
            raise
        except InvalidArgument as error:  # this file's row of a table
            raise UnreadableFile(Cause.UNSUPPORTED, str(error)) from error

    def _collect(self, advance: Advance, seconds: float) -> None:
        oldest = [self._waiting.popleft() for _ in range(min(_WATCHED, len(self._waiting)))]
        found = {d.id: d for d in self._client.find_documents([name for name, _ in oldest], wait_seconds=seconds)}
        pending = []
        for name, change in oldest:
            if name not in found:
                self._failures.add(name, "it was deleted while it was being ingested")
            elif found[name].state == "pending":
                pending.append((name, change))
            else:
                self._report(found[name], change)
        self._waiting.extendleft(reversed(pending))
        advance(self._done, len(self._files))

    def _report(self, document: Document, change: str) -> None:
        if self._as_json:
            print_json({**plain(document), "change": change})
        if document.state == "failed":
            self._failures.add(document.source, document.error)
            return
        self._tally.update({change: 1, "figures": document.figure_count * (change != "unchanged")})
        if change == "unchanged":
            return
        for warning in document.warnings:
            complain(f"{document.source}: {warning}")
        for figure in document.lost_figures:
            place = figure.caption_label or (f"a figure of page {figure.page}" if figure.page else "its picture")
            complain(f"{document.source}: {place} has changed or gone; it had the labels {', '.join(figure.labels)}")

    def _summarise(self, waited: bool) -> None:
        tally = self._tally
        summary = f"Added {count(tally['added'] + tally['replaced'], 'document')}"
        summary += f" with {count(tally['figures'], 'figure')}" if waited else " to the queue"
        notes = {"replaced": tally["replaced"], "unchanged": tally["unchanged"], "failed": self._failures.count}
        summary += "".join(f"; {number:,} {what}" for what, number in notes.items() if number)
        print(f"{summary}.", file=sys.stderr if self._as_json else sys.stdout, flush=True)

    def _rows(self, name: str, table: Table) -> dict[Path, Any]:
        for warning in table.warnings:
            complain(f"{name}: {warning}")
        for row in table.unmatched:
            self._failures.add(name, row)
        return table.rows


def _class_folder(file: Path, roots: Sequence[Path]) -> str:
    """The first folder beneath the one that was added, so that a class may have subfolders."""
    below = next((file.relative_to(root).parts for root in roots if file.is_relative_to(root)), ())
    return path_id(f"/{below[0] if len(below) > 1 else file.parent.name}")[1:]

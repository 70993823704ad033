"""Checks and applies what a caller may change of a document: metadata, readers and labels."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date

from outcrop.errors import InvalidArgument, Superseded
from outcrop.gateway.filters import check_location
from outcrop.internal.v1.store_pb2 import DocumentRecord, FigureRecord
from outcrop.magnification import scale_of
from outcrop.store.records import next_task
from outcrop.v1.documents_pb2 import DOCUMENT_STATE_PENDING, Document, DocumentChanges, PageLabels, WriteOptions
from outcrop.v1.resources_pb2 import Value
from outcrop.values import from_message

MAX_FIELDS, MAX_READERS, MAX_LABELS = 100, 1000, 100
MAX_TEXT, MAX_NAME = 4096, 200
_REMEMBERED_REQUESTS = 16


def checked_text(text: str, what: str, most: int = MAX_NAME) -> str:
    if not text.strip():
        raise InvalidArgument(f"{what} is empty.")
    if len(text) > most:
        raise InvalidArgument(f"{what} has {len(text):,} characters; the limit is {most:,}.")
    if "\0" in text:
        raise InvalidArgument(f"{what} holds a NUL character.")
    return text


def checked_labels(labels: Sequence[str]) -> list[str]:
    if len(labels) > MAX_LABELS:
        raise InvalidArgument(f"A figure was given {len(labels)} labels; the limit is {MAX_LABELS}.")
    return _distinct(checked_text(label.strip(), "A label") for label in labels)


def checked_groups(groups: Sequence[str]) -> list[str]:
    if len(groups) > MAX_READERS:
        raise InvalidArgument(f"There are {len(groups):,} readers; the limit is {MAX_READERS:,}.")
    return _distinct(checked_text(group, "A reader group") for group in groups)


def check_changes(changes: DocumentChanges, options: WriteOptions) -> None:
    """Before an upload is received, so that a wrong header is refused at once."""
    apply_changes(DocumentRecord(), changes)
    if options.request_id:
        checked_text(options.request_id, "The request id")


def is_new_request(record: DocumentRecord, options: WriteOptions) -> bool:
    """False if this write has been made already. Otherwise checks its precondition, and remembers it."""
    if options.request_id in record.request_ids:
        return False
    revision = 0 if record.deleted else record.document.revision
    if options.HasField("if_revision") and options.if_revision != revision:
        raise Superseded(f"The document is at revision {revision}, not {options.if_revision}.")
    if options.request_id:
        record.request_ids[:] = [*record.request_ids, options.request_id][-_REMEMBERED_REQUESTS:]
    return True


def apply_changes(record: DocumentRecord, changes: DocumentChanges) -> None:
    document = record.document
    scale = scale_of(document.metadata)
    for given, value in changes.metadata.items():
        name = unicodedata.normalize("NFC", checked_text(given, "A field's name"))
        if value.WhichOneof("kind"):
            _check_value(name, value)
            document.metadata[name].CopyFrom(value)
        elif name in document.metadata:
            del document.metadata[name]
    if scale_of(document.metadata) != scale:
        record.generation = 0  # outdated, so that its grains get their new sizes
        next_task(record)
    if len(document.metadata) > MAX_FIELDS:
        raise InvalidArgument(f"The document would have {len(document.metadata)} fields; the limit is {MAX_FIELDS}.")
    if changes.HasField("readers"):
        document.readers[:] = checked_groups(changes.readers.groups)
    labels = [
        PageLabels(page=entry.page if entry.HasField("page") else None, labels=checked_labels(entry.labels))
        for entry in changes.labels
    ]
    # Only what differs from the last time is applied, so that an import run again undoes no correction.
    if fresh := [entry for entry in labels if entry not in record.given_labels]:
        for figure in (*record.figures, *record.former_figures):
            give_labels(figure, fresh)
        del record.given_labels[:]
        record.given_labels.extend(labels)


def give_labels(figure: FigureRecord, given: Iterable[PageLabels]) -> None:
    """The labels for the figure's page win over those for the whole document."""
    for entry in sorted(given, key=lambda entry: entry.HasField("page")):
        if not entry.HasField("page") or entry.page == figure.figure.page:
            figure.figure.labels[:] = entry.labels


def public_document(record: DocumentRecord) -> Document:
    document = Document()
    document.CopyFrom(record.document)
    if document.state != DOCUMENT_STATE_PENDING:
        document.lost_figures.extend(former.figure for former in record.former_figures if former.figure.labels)
    return document


def _check_value(name: str, value: Value) -> None:
    if "=" in name:
        raise InvalidArgument(f"The field name {name!r} holds an equals sign, which filters could not tell apart.")
    if value.text.strip():
        checked_text(value.text, f"The field {name!r}", MAX_TEXT)
    if not math.isfinite(value.number):
        raise InvalidArgument(f"The field {name!r} is {value.number}, which is no finite number.")
    check_location(value.location)
    try:
        if isinstance(day := from_message(value), date) and value.HasField("date") and day.isoformat() != value.date:
            raise ValueError
    except ValueError:
        raise InvalidArgument(f"The field {name!r} holds no real date. Write YYYY-MM-DD.") from None


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(unicodedata.normalize("NFC", text) for text in texts))

"""`outcrop documents`, `update`, `delete`, `retry`, `cancel` and `changes`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outcrop.cli.common import Commands, Options, UsageError, connect, count, names, printable

if TYPE_CHECKING:
    from outcrop.cli.inputs import Failures
    from outcrop.client import Client, Document

_WHICH = "a document's id, or the path of a file or a folder that was added"


def register(commands: Commands) -> None:
    parser = commands.add("documents", documents)
    parser.add_argument("--state", choices=("pending", "ready", "failed"), default="")

    parser = commands.add("update", update, json=False)
    parser.add_argument("ids", nargs="+", metavar="DOCUMENT", help=_WHICH)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="set a field; KEY= removes it")
    parser.add_argument("--readers", type=names, metavar="A,B", help="the only groups that may see it; '' for everyone")

    parser = commands.add("delete", delete, json=False)
    parser.add_argument("ids", nargs="+", metavar="DOCUMENT", help=_WHICH)

    for name, run in (("retry", retry), ("cancel", cancel)):
        parser = commands.add(name, run, json=False)
        parser.add_argument("ids", nargs="*", metavar="DOCUMENT", help=f"{_WHICH}; default: all")

    parser = commands.add("changes", changes)
    parser.add_argument("--after", metavar="CURSOR", default="", help="the `cursor` of the last change that was seen")
    parser.add_argument("--follow", action="store_true", help="wait for more")


def documents(options: Options) -> None:
    """List documents, with their state and why any failed."""
    from outcrop.cli.output import plain, show

    def as_row(document: "Document") -> dict[str, object]:
        lost = [f"{count(len(document.lost_figures), 'labelled figure')} lost"] if document.lost_figures else []
        notes = "; ".join(filter(None, [document.error, *document.warnings, *lost]))
        return {"state": document.state, "figures": document.figure_count, "id": document.id, "notes": notes}

    with connect(options) as client:
        show(options, client.documents(options.state), plain, as_row, empty="No documents.")


def update(options: Options) -> int:
    """Change documents' metadata or readers, without uploading them again."""
    from outcrop.cli.inputs import Failures

    if not options.set and options.readers is None:
        raise UsageError("nothing to change; give --set or --readers")
    metadata = dict(map(_field, options.set))
    failures = Failures()
    with connect(options) as client:
        changed = [
            client.update(i, metadata=metadata, readers=options.readers) for i in _ids(client, options.ids, failures)
        ]
    print(f"Updated {count(len(changed), 'document')}.")
    return failures.status


def delete(options: Options) -> int:
    """Delete documents from the archive, with their figures and labels. The original files stay."""
    from outcrop.cli.inputs import Failures

    failures = Failures()
    with connect(options) as client:
        deleted = sum(client.delete(document_id) for document_id in _ids(client, options.ids, failures))
    print(f"Deleted {count(deleted, 'document')}.")
    return failures.status


def retry(options: Options) -> int:
    """Ingest failed or cancelled documents again, from the files that the archive holds."""
    from outcrop.cli.collections import settle
    from outcrop.cli.inputs import Failures

    failures = Failures()
    with connect(options) as client:
        ids = list(_ids(client, options.ids, failures)) if options.ids else [d.id for d in client.documents("failed")]
        if queued := client.retry(ids):
            settle(client)
        for document in client.find_documents(ids):
            if document.state == "failed":
                failures.add(document.source, document.error)
    print(f"Tried {count(queued, 'document')} again.")
    return failures.status


def cancel(options: Options) -> int:
    """Stop the ingest of pending documents. They keep their files, and `outcrop retry` takes them up again."""
    from outcrop.cli.inputs import Failures

    failures = Failures()
    with connect(options) as client:
        cancelled = client.cancel(_ids(client, options.ids, failures) if options.ids else None)
    print(f"Cancelled {count(cancelled, 'document')}.")
    return failures.status


def changes(options: Options) -> None:
    """List documents in the order of their last change. With --json, each line has a cursor to go on from."""
    from outcrop.cli.output import print_json

    with connect(options) as client:
        for change in client.changes(options.after, follow=options.follow):
            if options.json:
                print_json(change)
            else:
                print(f"{change.document.state if change.document else 'deleted':8}{printable(change.id)}", flush=True)


def _ids(client: "Client", given: list[str], failures: "Failures") -> Iterator[str]:
    from outcrop.client.inputs import path_id

    for name in given:
        if not name:
            raise UsageError("a document's name is empty")
        path = path_id(name)
        found = [document.id for document in client.find_documents([name.encode(errors="replace").decode(), path])[:1]]
        found = found or [d.id for d in client.documents() if Path(d.id).is_relative_to(path)]
        if not found:
            failures.add(name, "there is no such document")
        yield from found


def _field(text: str) -> tuple[str, Any]:
    """A plain number or an ISO date is one. All else, 007 too, is text."""
    import re
    from datetime import date

    name, equals, value = text.partition("=")
    if not equals or not name:
        raise UsageError(f"--set {text!r} is no field; write KEY=VALUE")
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", value):
        return name, float(value) if "." in value else int(value)
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        try:
            return name, date.fromisoformat(value)
        except ValueError as error:
            raise UsageError(f"--set {text!r}: {error}") from None
    return name, {"": None, "true": True, "false": False}.get(value, value)

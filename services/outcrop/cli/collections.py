"""`outcrop status`, `reindex`, `kinds` and `collections`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, connect, count
from outcrop.errors import InvalidArgument

if TYPE_CHECKING:
    from outcrop.client import Client, Collection


def register(commands: Commands) -> None:
    parser = commands.add("status", status)
    parser.add_argument("--wait", action="store_true", help="first wait until all work on it is done")

    parser = commands.add("reindex", reindex, json=False)
    parser.add_argument(
        "--space", action="append", default=[], metavar="S", help="these spaces, in place of the present"
    )
    parser.add_argument("--add", action="append", default=[], metavar="S", help="this space too")
    parser.add_argument(
        "--taxonomy", metavar="FILE.toml|default", help="other kinds; `outcrop kinds` prints the present"
    )
    parser.add_argument("--ocr", action=argparse.BooleanOptionalAction, help="for documents that are added from now on")
    parser.add_argument("--no-wait", action="store_true", help="leave the work to the running server")

    commands.add("kinds", kinds, json=False)

    parser = commands.add("collections", collections, collection=False)
    parser.add_argument("--delete", metavar="NAME", help="delete this collection, with all that it holds")


def status(options: Options) -> None:
    """Show what the collection holds, and what is still to do."""
    from outcrop.cli.output import plain, show

    with connect(options) as client:
        show(options, [settle(client) if options.wait else client.status()], plain, _row)


def reindex(options: Options) -> None:
    """Change the collection's spaces, weights or kinds, while search keeps answering.

    Without options, it takes up the present weights of the collection's spaces.
    """
    taxonomy = "" if options.taxonomy == "default" else options.taxonomy and read_text(Path(options.taxonomy))
    with connect(options) as client:
        present = options.space or (_present_spaces(client) if options.add else [])
        client.reindex(spaces=[*present, *options.add], taxonomy=taxonomy, ocr=options.ocr)
        if not options.no_wait:
            done = settle(client)
            print(f"{count(done.figures, 'figure')} indexed in {', '.join(done.spaces)}.")


def kinds(options: Options) -> None:
    """Print the collection's taxonomy of kinds, to edit for `reindex --taxonomy`."""
    from outcrop.classification.kinds.taxonomy import default_taxonomy

    with connect(options) as client:
        print(client.status().taxonomy or default_taxonomy(), end="")


def collections(options: Options) -> None:
    """List the collections, or delete one."""
    from outcrop.cli.output import plain, show

    with connect(options) as client:
        if options.delete is not None:
            client.collection = options.delete
            client.status()  # a mistyped name is an error here, though the call itself is safe to repeat
            client.delete_collection(options.delete)
        show(options, client.collections(), plain, _row, empty="No collections.")


def settle(client: "Client") -> "Collection":
    """Waits, with a progress bar, until the collection is up to date."""
    from outcrop.cli.output import progress

    with progress("Indexing") as advance:
        return client.settle(
            progress=lambda c: advance(c.documents - c.pending_documents - c.outdated_documents, c.documents)
        )


def add_spaces(client: "Client", spaces: list[str]) -> None:
    """Indexes the collection in these too, creating it if need be."""
    from outcrop.errors import NotFound

    try:
        client.reindex(spaces=[*_present_spaces(client), *spaces])
    except NotFound:
        if any(collection.name == (client.collection or "default") for collection in client.collections()):
            raise
        client.create_collection(spaces=["clip", *spaces])
    settle(client)


def _present_spaces(client: "Client") -> list[str]:
    present = client.status()
    return present.next_spaces or present.spaces or ["clip"]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidArgument(f"{path} is not UTF-8 text. Save it as that.") from None


def _row(collection: "Collection") -> dict[str, object]:
    return {
        "collection": collection.name,
        "documents": collection.documents,
        "figures": collection.figures,
        "pending": collection.pending_documents or "",
        "failed": collection.failed_documents or "",
        "outdated": collection.outdated_documents or "",
        "classifiers": " ".join(f"{name}:{version}" for name, version in collection.active_classifiers.items()),
        "spaces": " ".join(collection.spaces),
        "changing to": " ".join(collection.next_spaces),
    }

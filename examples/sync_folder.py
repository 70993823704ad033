"""Keeps a collection in step with a folder: files that are added, changed, renamed and removed.

    python examples/sync_folder.py FOLDER --init    # the first time
    python examples/sync_folder.py FOLDER [--every SECONDS]

It remembers nothing itself. Each pass compares the folder with the archive, so it can be stopped at any moment.
docs/document-systems.md explains it.
"""

import argparse
import functools
import hashlib
import os
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from outcrop.client import Client, Document
from outcrop.errors import InvalidArgument, NotFound, OutcropError, Superseded

MARK = ".outcrop-sync"
"""A file in the folder. It proves that the folder is mounted, and holds the start of its documents' ids."""
SUFFIXES = frozenset(".pdf .docx .pptx .jpg .jpeg .png .tif .tiff .webp .heic .heif .avif .jp2 .bmp .gif".split())


class Refused(Exception):
    """Going on could remove documents whose files still exist."""


@dataclass(frozen=True)
class File:
    path: Path
    source: str
    """Its path within the folder."""
    sha256: str


@dataclass
class Scan:
    prefix: str
    files: list[File] = field(default_factory=list)
    unseen: dict[str, str] = field(default_factory=dict)
    """The files and folders that could not be looked into, each with the reason."""

    def hides(self, source: str) -> bool:
        return any(str(place) in self.unseen for place in (PurePosixPath(source), *PurePosixPath(source).parents))


def scan(folder: Path) -> Scan:
    found, waiting, device = Scan(read_mark(folder)), [folder], folder.stat().st_dev
    while waiting:
        path = waiting.pop()
        source = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
        try:
            status = path.lstat()
            # What lies elsewhere can be unmounted without the mark going too.
            if path.is_symlink() or (path.is_dir() and status.st_dev != device):
                found.unseen[source] = "links and other file systems are not followed"
            elif path.is_dir():
                waiting += sorted((entry for entry in path.iterdir() if entry.name[0] not in ".~"), reverse=True)
            elif path.is_file() and path.suffix.lower() in SUFFIXES:
                found.files.append(File(path, source, digest(path, status.st_size, status.st_ctime_ns)))
        except OSError as error:
            found.unseen[source] = error.strerror or str(error)
    if read_mark(folder) != found.prefix:
        raise Refused(f"{folder} was replaced while it was being read.")
    return found


def read_mark(folder: Path) -> str:
    try:
        return f"{uuid.UUID((folder / MARK).read_text(encoding='ascii').strip())}/"
    except (OSError, ValueError) as error:
        raise Refused(
            f"{folder / MARK} cannot be read ({error}). Is the folder mounted? A new one needs --init."
        ) from None


@functools.lru_cache(1_000_000)
def digest(path: Path, size: int, changed: int) -> str:
    """The size and the time only tell the cache when to read the file again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def match(files: list[File], documents: list[Document]) -> tuple[dict[File, Document], list[Document]]:
    """Each file's document, and the documents that are left. Content counts before names, so labels follow a move."""
    pairs: dict[File, Document] = {}
    for same in (("source", "sha256"), ("sha256",), ("source",)):
        candidates = defaultdict(list)
        for document in documents:
            candidates[tuple(getattr(document, name) for name in same)].append(document)
        for file in files:
            if file not in pairs and (equal := candidates.get(tuple(getattr(file, name) for name in same))):
                pairs[file] = equal.pop()
        documents = [document for left in candidates.values() for document in left]
    return pairs, documents


def own_documents(archive: Client, prefix: str) -> list[Document]:
    try:
        return [document for document in archive.documents() if document.id.startswith(prefix)]
    except NotFound:  # the first upload makes the collection
        return []


def sync(archive: Client, folder: Path, max_removals: int) -> Iterator[tuple[str, str]]:
    """One pass. Yields what it did, and to which file."""
    found = scan(folder)
    for source, reason in found.unseen.items():
        yield "skipped", f"{source}: {reason}"
    documents = [document for document in own_documents(archive, found.prefix) if not found.hides(document.source)]
    pairs, gone = match(found.files, documents)

    uploaded = []
    for file in found.files:
        known = pairs.get(file)
        if known and (known.source, known.sha256) == (file.source, file.sha256):
            continue
        # An id that is not the path lets a renamed file keep its figures' ids and labels.
        document_id, revision = (known.id, known.revision) if known else (f"{found.prefix}{uuid.uuid4()}", 0)
        try:
            archive.add(file.path, id=document_id, source=file.source, if_revision=revision, bulk=True, wait=False)
        except (OSError, InvalidArgument, Superseded) as error:  # the next pass tries again
            yield "failed", f"{file.source}: {error}"
            continue
        uploaded.append(document_id)
        yield "added" if not known else "renamed" if known.sha256 == file.sha256 else "changed", file.source

    for document in archive.wait(uploaded):
        if document.state == "failed":
            yield "failed", f"{document.source}: {document.error}"

    if gone:
        # A file that moved while the folder was read was in neither place, so look again.
        again = scan(folder)
        still = {document.id for document in match(again.files, documents)[1] if not again.hides(document.source)}
        gone = [document for document in gone if document.id in still and again.prefix == found.prefix]
    if len(gone) > max_removals:
        raise Refused(f"{len(gone)} files have gone. To remove their documents, run with --max-removals {len(gone)}.")
    for document in gone:
        archive.delete(document.id, if_revision=document.revision)
        yield "removed", document.source


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--init", action="store_true", help=f"write {MARK} into a folder that is new to the archive")
    parser.add_argument("--collection", default=os.environ.get("OUTCROP_COLLECTION", ""))
    parser.add_argument("--every", type=float, metavar="SECONDS", help="keep running, with this pause between passes")
    parser.add_argument("--max-removals", type=int, default=50, help="in one pass; default: %(default)s")
    options = parser.parse_args()
    if options.init:
        try:
            with (options.folder / MARK).open("x", encoding="ascii") as mark:
                print(uuid.uuid4(), file=mark)
        except OSError as error:
            parser.error(f"{error.filename} cannot be made: {error.strerror}")

    with Client(collection=options.collection) as archive:  # at OUTCROP_SERVER, with OUTCROP_KEY
        while True:
            failed = False
            try:
                for action, what in sync(archive, options.folder.resolve(), options.max_removals):
                    print(action, what, flush=True)
                    failed |= action == "failed"
            except (Refused, OSError, OutcropError) as error:
                print("stopped:", error, file=sys.stderr, flush=True)
                failed = True
            if options.every is None:
                return int(failed)
            time.sleep(options.every)


if __name__ == "__main__":
    sys.exit(main())

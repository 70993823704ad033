"""Objects under keys, written once and durably."""

import contextlib
import fcntl
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.internal.v1.store_pb2 import Span

FORMAT_VERSION = 1
CHUNK_BYTES = 1 << 20
_KEY = re.compile(r"(\w[\w.-]*/)*(\w[\w.-]*)?", re.ASCII)
_ABANDONED_SECONDS = 3600


class Blobs:
    """A store in a folder. A missing key raises FileNotFoundError.

    An object appears whole or not at all, is never changed, and has reached the disk when `create` returns.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._drafts = root / ".drafts"
        root.parent.mkdir(parents=True, exist_ok=True)
        root.mkdir(mode=0o700, exist_ok=True)
        self.id = self._open()
        for draft in self._drafts.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    draft.unlink()

    def create(self, key: str, data: bytes) -> None:
        """Raises FileExistsError if the key is taken: of two writers, one wins."""
        with self.draft() as draft:
            draft.write(data)
            self.publish(draft, key)

    @contextlib.contextmanager
    def draft(self) -> Iterator[BinaryIO]:
        """A scratch file, for an object that is too large to hold in memory."""
        self._drafts.mkdir(exist_ok=True)
        path = self._drafts / token()
        try:
            with path.open("xb") as file:
                yield file
        finally:
            path.unlink(missing_ok=True)

    def publish(self, draft: BinaryIO, key: str) -> None:
        """Makes a draft the object `key`, as `create` does."""
        path = self._path(key)
        draft.flush()
        _sync(draft.fileno())
        new_folders = [folder for folder in path.parents if not folder.is_dir()]
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(draft.name, path)
        for entry in (path, *new_folders):
            folder = os.open(entry.parent, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)

    def read(self, key: str) -> bytes:
        return self._path(key).read_bytes()

    def read_span(self, span: Span) -> bytes:
        return b"".join(self.chunks(span))

    def chunks(self, span: Span) -> Iterable[bytes]:
        with self._path(span.key).open("rb", buffering=0) as file:
            file.seek(span.offset)
            for start in range(0, span.length, CHUNK_BYTES):
                yield file.read(min(CHUNK_BYTES, span.length - start))

    @contextlib.contextmanager
    def as_file(self, key: str) -> Iterator[Path]:
        """The object as a local file, to be read only."""
        path = self._path(key)
        path.stat()
        yield path

    def delete(self, key: str) -> None:
        """Deletes an object or, if `key` ends in a slash, all beneath it. What is missing is no error."""
        if key.endswith("/"):
            shutil.rmtree(self._path(key), ignore_errors=True)
        else:
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if not key or not _KEY.fullmatch(key):
            raise InvalidArgument(f"{key[:200]!r} is no key of the store.")
        return self._root / key

    def _open(self) -> str:
        if not (self._root / "format.json").exists():
            with contextlib.suppress(FileExistsError):
                self.create("format.json", json.dumps({"version": FORMAT_VERSION, "id": token()}).encode())
        description = json.loads(self.read("format.json"))
        if (version := description["version"]) > FORMAT_VERSION:
            raise FailedPrecondition(
                f"The store in {self._root} has format {version}, and this Outcrop reads up to {FORMAT_VERSION}. "
                "Upgrade Outcrop."
            )
        return description["id"]


def open_store(home: Path) -> Blobs:
    return Blobs(home / "store")


class Pack:
    """Many small things in one object, so that a document with 500 figures costs a few writes and not 1,500."""

    def __init__(self, draft: BinaryIO, key: str) -> None:
        self._draft = draft
        self._key = key

    def add(self, data: bytes) -> Span:
        span = Span(key=self._key, offset=self._draft.tell(), length=len(data))
        self._draft.write(data)
        return span


@contextlib.contextmanager
def pack(blobs: Blobs, prefix: str) -> Iterator[Pack]:
    """A pack that is published if the block succeeds and has added something."""
    key = f"{prefix}-{token()}"
    with blobs.draft() as draft:
        yield Pack(draft, key)
        if draft.tell():
            blobs.publish(draft, key)


def token() -> str:
    return secrets.token_hex(8)


def _sync(descriptor: int) -> None:
    if hasattr(fcntl, "F_FULLFSYNC"):  # on macOS, fsync stops at the drive's cache
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    else:
        os.fsync(descriptor)

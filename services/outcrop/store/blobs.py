"""Objects under keys, written once and durably."""

import collections
import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, TypeVar

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.internal.v1.store_pb2 import Span
from outcrop.store.folder import Folder
from outcrop.store.objects import CHUNK_BYTES as CHUNK_BYTES
from outcrop.store.objects import KEY, Listed, Objects
from outcrop.store.objects import token as token

FORMAT_VERSION = 1
FORMAT_KEY = "format.json"
RESTORING_KEY = "restoring"
"""Exists while a backup is being restored."""
_GAP_BYTES = 1 << 16  # between spans that are read as one

T = TypeVar("T")
R = TypeVar("R")


class Blobs:
    """The store, in a folder or a bucket. `Objects` says what its errors mean."""

    def __init__(self, place: Objects | Path) -> None:
        self._objects: Objects = Folder(place) if isinstance(place, Path) else place
        self.id = self._open()

    def __str__(self) -> str:
        return str(self._objects)

    def create(self, key: str, data: bytes) -> None:
        """Raises FileExistsError if the key is taken: of two writers, one wins."""
        self._objects.create(checked(key), data)

    def draft(self) -> AbstractContextManager[BinaryIO]:
        """A scratch file, for an object that is too large to hold in memory."""
        return self._objects.draft()

    def publish(self, draft: BinaryIO, key: str) -> None:
        """Makes a draft the object `key`, as `create` does."""
        self._objects.publish(draft, checked(key))

    def read(self, key: str) -> bytes:
        return self._objects.read(checked(key))

    def read_span(self, span: Span) -> bytes:
        return b"".join(self.chunks(span))

    def read_spans(self, spans: Iterable[Span]) -> Iterator[bytes]:
        """In their order. Neighbours in a pack are read as one, and several packs at once."""

        def read(run: list[Span]) -> list[bytes]:
            start = run[0].offset
            data = self.read_span(Span(key=run[0].key, offset=start, length=run[-1].offset + run[-1].length - start))
            return [data[span.offset - start : span.offset - start + span.length] for span in run]

        return (data for found in self.map(read, _runs(spans)) for data in found)

    def chunks(self, span: Span) -> Iterable[bytes]:
        return self._objects.chunks(checked(span.key), span.offset, span.length)

    def as_file(self, key: str) -> AbstractContextManager[Path]:
        """The object as a local file, to be read only."""
        return self._objects.as_file(checked(key))

    def delete(self, key: str) -> None:
        """Deletes an object or, if `key` ends in a slash, all beneath it. What is missing is no error."""
        self._objects.delete(checked(key))

    def list(self, folder: str) -> Iterator[Listed]:
        """All beneath a folder, whose key ends in a slash."""
        return self._objects.list(checked(folder))

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`map` for a function that waits for the store. Where that pays, it works a few items ahead."""
        return map_ahead(function, items, self._objects.concurrency)

    def _open(self) -> str:
        try:
            text = self.read(FORMAT_KEY)
        except FileNotFoundError:
            with contextlib.suppress(FileNotFoundError):
                self.read(RESTORING_KEY)
                raise FailedPrecondition(
                    f"The store in {self} holds part of a backup. Run `outcrop restore` again, to its end."
                ) from None
            with contextlib.suppress(FileExistsError):
                self.create(FORMAT_KEY, new_format())
            text = self.read(FORMAT_KEY)
        description = json.loads(text)
        require_readable(description["version"], f"The store in {self}")
        self._objects.verify(FORMAT_KEY, text)
        return description["id"]


def open_store(home: Path) -> Blobs:
    return Blobs(store_place(home))


def store_place(home: Path) -> Objects:
    """Where OUTCROP_STORE says, or else in the data folder."""
    setting = os.environ.get("OUTCROP_STORE")
    if setting and "://" in setting:
        from outcrop.store.bucket import Bucket

        return Bucket(setting)
    return Folder(Path(setting).expanduser().absolute() if setting else home / "store")


def checked(key: str) -> str:
    if not key or not KEY.fullmatch(key):
        raise InvalidArgument(f"{key[:200]!r} is no key of the store.")
    return key


def new_format() -> bytes:
    return json.dumps({"version": FORMAT_VERSION, "id": token()}).encode()


def require_readable(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise FailedPrecondition(
            f"{what} has format {version}, and this Outcrop reads up to {FORMAT_VERSION}. Upgrade Outcrop."
        )


def map_ahead(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Unlike an executor's `map`, it takes from `items` only a little more than has been asked for."""
    if threads == 1:
        yield from map(function, items)
        return
    running: collections.deque[Future[R]] = collections.deque()
    with ThreadPoolExecutor(threads, "store") as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) == threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _runs(spans: Iterable[Span]) -> Iterator[list[Span]]:
    run: list[Span] = []
    for span in spans:
        if run and not (
            span.key == run[-1].key
            and 0 <= span.offset - run[-1].offset - run[-1].length <= _GAP_BYTES
            and span.offset - run[0].offset < CHUNK_BYTES
        ):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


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

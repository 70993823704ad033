"""What the store asks of the place that keeps it: a folder, or a bucket."""

import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

CHUNK_BYTES = 1 << 20
KEY = re.compile(r"(\w[\w.-]*/)*(\w[\w.-]*)?", re.ASCII)


class Listed(NamedTuple):
    key: str
    size: int
    written: float
    """Seconds since 1970."""


class Objects(Protocol):
    """An object appears whole or not at all, is never changed, and is durable once it is acknowledged.

    FileNotFoundError means that the key is missing, and FileExistsError that another writer has taken it. After any
    other OSError, a write may or may not have happened.
    """

    concurrency: int
    """How many requests are worth making at once."""

    def create(self, key: str, data: bytes) -> None: ...

    def draft(self) -> AbstractContextManager[BinaryIO]: ...

    def publish(self, draft: BinaryIO, key: str) -> None: ...

    def read(self, key: str) -> bytes: ...

    def chunks(self, key: str, offset: int, length: int) -> Iterator[bytes]:
        """Each of at most CHUNK_BYTES. They end early if the object does."""

    def as_file(self, key: str) -> AbstractContextManager[Path]: ...

    def delete(self, key: str) -> None: ...

    def list(self, folder: str) -> Iterator[Listed]:
        """All beneath `folder`, which is empty or ends in a slash, in the order of their keys."""

    def verify(self, key: str, data: bytes) -> None:
        """Raises FailedPrecondition if the place would let a second writer replace this object, which it holds."""


def token() -> str:
    return secrets.token_hex(8)

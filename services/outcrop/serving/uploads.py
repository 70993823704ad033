"""Streamed uploads: one message that says what comes, then the chunks of a file."""

import hashlib
from collections.abc import Iterator
from typing import IO, Any

from outcrop.documents import limits
from outcrop.errors import InvalidArgument, Unavailable
from outcrop.serving.server import Context


def first_part(requests: Iterator[Any], name: str) -> Any:
    first = next(requests, None)
    if first is None or not first.HasField(name):
        raise InvalidArgument(f"The first message of the stream must hold `{name}`.")
    return getattr(first, name)


def receive(requests: Iterator[Any], file: IO[bytes], context: Context) -> tuple[int, str]:
    """Writes the remaining chunks to `file`. Returns their length and SHA-256."""
    digest, size = hashlib.sha256(), 0
    for request in requests:
        if not request.HasField("chunk"):
            raise InvalidArgument("After the first, each message of the stream must hold a `chunk`.")
        chunk = request.chunk
        limits.check(size := size + len(chunk), limits.MAX_BYTES, "bytes or more")
        digest.update(chunk)
        file.write(chunk)
    if not context.is_active():
        raise Unavailable("The upload was broken off.")
    file.flush()
    return size, digest.hexdigest()

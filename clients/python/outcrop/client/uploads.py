"""A file as a stream of requests that can be sent again."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from outcrop.client.inputs import chunks


def upload_requests(first: Any, stream: BinaryIO) -> Iterator | Callable[[], Iterator]:
    """`first`, then the chunks in messages of its type. A pipe can be read only once, and so gets one try."""
    reading = threading.Lock()
    latest = object()

    def requests(own: object) -> Iterator:
        yield first
        parts = chunks(stream)
        while True:
            with reading:  # gRPC's thread of an earlier try may still ask for a chunk
                chunk = next(parts, None) if own is latest else None
            if chunk is None:
                return
            yield type(first)(chunk=chunk)

    def from_start() -> Iterator:
        nonlocal latest
        with reading:
            latest = object()
            stream.seek(start)
        return requests(latest)

    if not (hasattr(stream, "seekable") and stream.seekable()):
        return requests(latest)
    start = stream.tell()
    return from_start

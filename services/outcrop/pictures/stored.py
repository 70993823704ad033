"""The picture of a stored figure, which is either an object of its own or the uploaded file."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.internal.v1.store_pb2 import DocumentRecord, FigureRecord
from outcrop.pictures import decoding
from outcrop.pictures.transport import WHOLE, Edges
from outcrop.sandbox import Sandbox
from outcrop.store.blobs import CHUNK_BYTES, Blobs
from outcrop.store.records import source_span


def read_stored(
    blobs: Blobs,
    sandbox: Sandbox,
    document: DocumentRecord,
    figure: FigureRecord,
    short_side: int | None,
    part: Edges = WHOLE,
) -> NDArray[np.uint8]:
    with stored_source(blobs, document, figure) as (source, frame):
        return sandbox.run(decoding.read_part, source, frame, short_side, part)


def picture_file(
    blobs: Blobs, sandbox: Sandbox, document: DocumentRecord, figure: FigureRecord
) -> tuple[str, Iterable[bytes]]:
    """The media type and the chunks of a JPEG or PNG file."""
    chunks = iter(blobs.chunks(figure.picture if figure.HasField("picture") else source_span(document)))
    head = next(chunks)
    if media_type := decoding.browser_type(head):
        return media_type, itertools.chain([head], chunks)
    with stored_source(blobs, document, figure) as (source, frame):
        data = sandbox.run(decoding.for_browsers, source, frame)
    return decoding.browser_type(data) or "", in_chunks(data)


def in_chunks(data: bytes) -> Iterator[bytes]:
    return (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))


@contextlib.contextmanager
def stored_source(blobs: Blobs, document: DocumentRecord, figure: FigureRecord) -> Iterator[tuple[Path | bytes, int]]:
    if figure.HasField("picture"):
        yield blobs.read_span(figure.picture), 0
    else:
        with blobs.as_file(source_span(document).key) as path:
            yield path, (figure.figure.page or 1) - 1

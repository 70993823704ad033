"""Restores a backup into an empty store.

Until the checksum has matched, the store holds a marker, and neither a format nor the log's first entry. So no service
opens it, and one that is running sees nothing of it.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import IO

from outcrop.backup.tar import BadBackup, read_backup
from outcrop.errors import FailedPrecondition
from outcrop.store.blobs import FORMAT_KEY, RESTORING_KEY, map_ahead, new_format
from outcrop.store.log import entry_key
from outcrop.store.objects import Objects, token

_HELD_BYTES = 4 << 20  # smaller objects are written side by side, from memory
_THREADS = 16


def restore(file: IO[bytes], place: Objects, report: Callable[[int], None] = lambda _: None) -> None:
    """`report` is given the size of each object."""
    objects = read_backup(file)
    first = list(itertools.islice(objects, 1))  # a file that is no backup is refused before anything is touched
    marker, first_entry = _prepare(place), []

    def small_objects() -> Iterator[tuple[str, bytes]]:
        for key, size, chunks in itertools.chain(first, objects):
            if key == entry_key(1):
                first_entry.append(b"".join(chunks))
            elif size <= _HELD_BYTES:
                yield key, b"".join(chunks)
            else:
                with place.draft() as draft:
                    draft.writelines(chunks)
                    place.publish(draft, key)
            report(size)

    try:
        for _ in map_ahead(lambda each: place.create(*each), small_objects(), _THREADS):
            pass
    except (BadBackup, FileExistsError, NotADirectoryError) as error:
        _require_own(place, marker)
        _empty(place)
        place.delete(RESTORING_KEY)
        cause = error if isinstance(error, BadBackup) else "The backup is damaged: two of its names clash."
        raise BadBackup(f"{cause} Nothing was restored.") from None
    _require_own(place, marker)
    for data in first_entry[:1]:
        place.create(entry_key(1), data)
    # With an id of its own, so that it shares no index with the archive that it came from.
    place.create(FORMAT_KEY, new_format())
    place.delete(RESTORING_KEY)


def _prepare(place: Objects) -> bytes:
    """A store that was opened and never written to is empty, and so is one that a restore left unfinished."""
    unfinished = _read(place, RESTORING_KEY) is not None and _read(place, FORMAT_KEY) is None
    if unfinished:
        _empty(place)
    elif any(found.key not in (FORMAT_KEY, RESTORING_KEY) for found in place.list("")):
        raise FailedPrecondition(
            f"The store in {place} is not empty, and a restore overwrites nothing. "
            "Name an empty one with OUTCROP_HOME or OUTCROP_STORE."
        )
    place.delete(RESTORING_KEY)
    place.create(RESTORING_KEY, marker := token().encode())
    place.verify(RESTORING_KEY, marker)
    place.delete(FORMAT_KEY)
    return marker


def _require_own(place: Objects, marker: bytes) -> None:
    if _read(place, RESTORING_KEY) != marker:
        raise FailedPrecondition(f"Another restore into {place} has begun meanwhile.")


def _empty(place: Objects) -> None:
    for folder in ("log/", "collections/"):
        place.delete(folder)


def _read(place: Objects, key: str) -> bytes | None:
    with contextlib.suppress(FileNotFoundError):
        return place.read(key)
    return None

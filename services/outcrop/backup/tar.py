"""The file: `store/format.json`, every other object as `store/KEY`, and a checksum of their keys, sizes and bytes."""

import contextlib
import hashlib
import io
import json
import tarfile
import time
from collections.abc import Iterator
from typing import IO

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.store.blobs import FORMAT_KEY, checked, new_format, require_readable
from outcrop.store.objects import CHUNK_BYTES

_FOLDER, _CHECKSUM = "store/", "checksum"
_KEYS = ("collections/", "log/")
_NOTE_BYTES, _NAME_CHARACTERS = 4096, 255


class BadBackup(FailedPrecondition):
    """A file is no backup, or not the whole of one."""


class TarWriter:
    """Each method gives the next bytes of the file."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()
        self._time = int(time.time())

    def start(self) -> Iterator[bytes]:
        return self.add(FORMAT_KEY, io.BytesIO(new_format()))

    def add(self, key: str, file: IO[bytes]) -> Iterator[bytes]:
        return self._member(_FOLDER + key, file)

    def end(self) -> Iterator[bytes]:
        yield from self._member(_CHECKSUM, io.BytesIO(self._digest.hexdigest().encode()))
        yield bytes(2 * tarfile.BLOCKSIZE)

    def _member(self, name: str, file: IO[bytes]) -> Iterator[bytes]:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = file.seek(0, io.SEEK_END), 0o600, self._time
        file.seek(0)
        yield member.tobuf()
        yield from _digested(member, file, self._digest)
        yield bytes(-member.size % tarfile.BLOCKSIZE)


def read_backup(file: IO[bytes]) -> Iterator[tuple[str, int, Iterator[bytes]]]:
    """The key, size and chunks of each object but the format. Nothing may be trusted until this has ended well.

    An object's chunks must be taken before the next object.
    """
    digest, started = hashlib.sha256(), False
    with _explained(), tarfile.open(fileobj=file, mode="r|*") as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # it would remember them all
            content = tar.extractfile(member) if member.type == tarfile.REGTYPE else None
            if not started:
                if not content or member.name != _FOLDER + FORMAT_KEY or member.size > _NOTE_BYTES:
                    break
                _require_format(b"".join(_digested(member, content, digest)))
                started = True
            elif content and member.name == _CHECKSUM:
                if content.read(_NOTE_BYTES) != digest.hexdigest().encode() or tar.next():
                    raise BadBackup("The backup is damaged: it does not match its checksum.")
                return
            elif content and (key := _key(member.name)):
                yield key, member.size, _digested(member, content, digest)
            else:
                raise BadBackup(f"The file holds {member.name[:200]!r}, which no backup does.")
    raise BadBackup("The backup is cut short or damaged." if started else "The file is no backup of Outcrop.")


def _key(name: str) -> str | None:
    key = name.removeprefix(_FOLDER)
    with contextlib.suppress(InvalidArgument):
        if key != name and key.startswith(_KEYS) and not key.endswith("/") and len(key) <= _NAME_CHARACTERS:
            return checked(key)
    return None


def _require_format(text: bytes) -> None:
    try:
        require_readable(json.loads(text)["version"], "The backup")
    except (ValueError, KeyError, TypeError):
        raise BadBackup("The backup is damaged: its format cannot be read.") from None


def _digested(member: tarfile.TarInfo, file: IO[bytes], digest: "hashlib._Hash") -> Iterator[bytes]:
    digest.update(f"{member.name} {member.size}\n".encode())
    with _explained():
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
            yield chunk


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError) as error:
        raise BadBackup(f"The file is damaged, cut short or no backup: {error}.") from None

"""Objects as files in a folder. obstore's own local store never syncs, so this one does not use it."""

import contextlib
import fcntl
import itertools
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from outcrop.store.objects import CHUNK_BYTES, KEY, Listed, token

_ABANDONED_SECONDS = 3600


class Folder:
    concurrency = 1

    def __init__(self, root: Path) -> None:
        self._root = root
        self._drafts = root / ".drafts"
        root.parent.mkdir(parents=True, exist_ok=True)
        root.mkdir(mode=0o700, exist_ok=True)
        for draft in self._drafts.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    draft.unlink()

    def __str__(self) -> str:
        return str(self._root)

    def create(self, key: str, data: bytes) -> None:
        with self.draft() as draft:
            draft.write(data)
            self.publish(draft, key)

    @contextlib.contextmanager
    def draft(self) -> Iterator[BinaryIO]:
        self._drafts.mkdir(exist_ok=True)
        path = self._drafts / token()
        try:
            with path.open("xb") as file:
                yield file
        finally:
            path.unlink(missing_ok=True)

    def publish(self, draft: BinaryIO, key: str) -> None:
        path = self._root / key
        draft.flush()
        _sync(draft.fileno())
        if new_folders := list(itertools.takewhile(lambda folder: not folder.is_dir(), path.parents)):
            path.parent.mkdir(parents=True, exist_ok=True)
        os.link(draft.name, path)
        for entry in (path, *new_folders):
            folder = os.open(entry.parent, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)

    def read(self, key: str) -> bytes:
        # Every call looks for the log's next entry, and making a Path takes longer than finding that there is none.
        with open(f"{self._root}/{key}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()

    def chunks(self, key: str, offset: int, length: int) -> Iterator[bytes]:
        with (self._root / key).open("rb") as file:
            file.seek(offset)
            while chunk := file.read(min(CHUNK_BYTES, offset + length - file.tell())):
                yield chunk

    @contextlib.contextmanager
    def as_file(self, key: str) -> Iterator[Path]:
        path = self._root / key
        path.stat()
        yield path

    def delete(self, key: str) -> None:
        if key.endswith("/"):
            shutil.rmtree(self._root / key, ignore_errors=True)
        else:
            (self._root / key).unlink(missing_ok=True)

    def list(self, folder: str) -> Iterator[Listed]:
        with contextlib.suppress(FileNotFoundError):
            with os.scandir(self._root / folder) as found:
                keys = [folder + entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in found]
            for key in sorted(filter(KEY.fullmatch, keys)):
                if key.endswith("/"):
                    yield from self.list(key)
                    continue
                with contextlib.suppress(FileNotFoundError):
                    status = (self._root / key).stat()
                    yield Listed(key, status.st_size, status.st_mtime)

    def verify(self, key: str, data: bytes) -> None:
        """A hard link never replaces a file."""


def _sync(descriptor: int) -> None:
    if hasattr(fcntl, "F_FULLFSYNC"):  # on macOS, fsync stops at the drive's cache
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    else:
        os.fsync(descriptor)

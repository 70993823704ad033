"""Raw features of files that are not in a collection, kept so that a second evaluation describes nothing."""

import contextlib
import hashlib
import itertools
import os
import tempfile
from pathlib import Path

MAX_BYTES = 4 << 30
"""Beyond it, the oldest go."""
_PRUNED_EVERY = 1000


class RawCache:
    def __init__(self, folder: Path, most_bytes: int = MAX_BYTES) -> None:
        self._folder = folder
        self._most_bytes = most_bytes
        self._written = itertools.count()

    def get(self, image: bytes, fingerprint: str) -> bytes | None:
        with contextlib.suppress(OSError):
            return self._path(image, fingerprint).read_bytes()
        return None

    def put(self, image: bytes, fingerprint: str, raw: bytes) -> None:
        """A cache that cannot be written costs time, and nothing else."""
        with contextlib.suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if next(self._written) % _PRUNED_EVERY == 0:
                self._prune()
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(raw)
            Path(draft.name).replace(self._path(image, fingerprint))

    def _path(self, image: bytes, fingerprint: str) -> Path:
        return self._folder / f"{fingerprint}-{hashlib.sha256(image).hexdigest()[:32]}"

    def _prune(self) -> None:
        with os.scandir(self._folder) as entries:
            newest_first = sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns)
        sizes = itertools.accumulate(entry.stat().st_size for entry in newest_first)
        for entry, total in zip(newest_first, sizes, strict=True):
            if total > self._most_bytes:
                Path(entry).unlink(missing_ok=True)

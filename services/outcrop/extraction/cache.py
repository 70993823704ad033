"""Vectors of files that are not in a collection, kept so that a second evaluation embeds nothing."""

import hashlib
import sqlite3
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

from outcrop.extraction.models import Manifest
from outcrop.spaces import Space
from outcrop.vectors import Floats

MAX_VECTORS = 500_000
"""About 2 GB. Beyond it, the oldest go."""


def cache_keys(content: bytes, manifest: Manifest, space: Space, precision: str) -> list[str]:
    """One key for each scale, so that spaces which share a scale share its vector."""
    digest = hashlib.sha256(content).hexdigest()[:32]
    return [f"{digest}/{manifest.fingerprint(replace(space, scales=(scale,)))}/{precision}" for scale in space.scales]


class VectorCache:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self._db.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE TABLE IF NOT EXISTS vectors (key TEXT UNIQUE, vector BLOB)"
        )

    def get(self, key: str) -> Floats | None:
        with self._lock:
            row = self._db.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
        return row and np.frombuffer(row[0], "<f4")

    def put(self, key: str, vector: Floats) -> None:
        with self._lock:
            added = self._db.execute(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?)", (key, vector.astype("<f4").tobytes())
            )
            self._db.execute("DELETE FROM vectors WHERE rowid <= ? - ?", (added.lastrowid, MAX_VECTORS))

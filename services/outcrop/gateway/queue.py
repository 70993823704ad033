"""The queue of documents to ingest. The catalogue's pending marks are its entries; only leases live in memory."""

import contextlib
import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from outcrop.internal.v1.dispatch_pb2 import Task
from outcrop.store.catalogue import Catalogue

Key = tuple[str, str]
_MOST_DELAY_SECONDS = 30


@dataclass
class Lease:
    task: Task
    failures: int
    """How often this upload has been handed out and has failed, or was never heard of again."""
    settled: bool = False
    postponed: bool = False


class Queue:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._lock = threading.Lock()
        self._leased: dict[Key, Task] = {}
        self._not_before: dict[str, float] = {}  # these three by the upload's folder
        self._failures: Counter[str] = Counter()
        self._tries: Counter[str] = Counter()

    @contextlib.contextmanager
    def lease(self, wanted: Callable[[], bool]) -> Iterator[Lease | None]:
        """Waits for a document while `wanted()`. Unless the lease is settled, the document comes back after a delay."""
        task = None
        while task is None and wanted():
            sequence = self._catalogue.sequence
            if (task := self._take()) is None:
                self._catalogue.wait_for_change(sequence, 0.25)
        if task is None:
            yield None
            return
        upload = task.document.folder
        lease = Lease(task, self._failures[upload])
        try:
            yield lease
        finally:
            with self._lock:
                del self._leased[task.collection.uid, task.document.document.id]
                if lease.settled:
                    for history in (self._not_before, self._failures, self._tries):
                        history.pop(upload, None)
                else:
                    self._failures[upload] += not lease.postponed
                    self._tries[upload] += 1
                    delay = min(2 ** min(self._tries[upload], 10) / 4, _MOST_DELAY_SECONDS)
                    self._not_before[upload] = time.monotonic() + delay

    def works_on_older(self, uid: str, generation: int) -> bool:
        """Whether a worker holds a document of that collection as it was before `generation`."""
        with self._lock:
            return any(t.collection.uid == uid and t.collection.generation < generation for t in self._leased.values())

    def _take(self) -> Task | None:
        with self._lock, self._catalogue.view() as view:
            collections = {record.uid: record for record in view.collections()}
            outdated = (key for record in collections.values() for key in view.outdated(record))
            for key in itertools.chain(view.pending(), outdated):
                if key in self._leased or not (head := view.document(*key)):
                    continue
                if self._not_before.get(head.folder, 0) <= time.monotonic():
                    self._leased[key] = Task(
                        collection=collections[key[0]], document=view.document(*key, with_figures=True)
                    )
                    return self._leased[key]
        return None

"""Batches windows across requests, and keeps queries ahead of imports."""

import contextlib
import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import DeadlineExceeded
from outcrop.vectors import Floats

Model = Callable[[NDArray[np.uint8]], Floats]
_BULK_NICENESS = 12


@dataclass(eq=False)
class _Job:
    model: Model
    windows: Sequence[NDArray[np.uint8]]
    wanted: Callable[[], bool]
    result: Future[Floats] = field(default_factory=Future)
    vectors: Floats | None = None
    taken: int = 0
    done: int = 0


class Batcher:
    """Two sets of threads, one for queries and one for bulk work.

    A query starts at once on a thread of its own set. Bulk threads start no batch while a query waits, and on Linux
    the batch that they are in yields the CPU to it.
    """

    def __init__(self, lanes: int, batch_size: int) -> None:
        self._lanes = lanes
        self._batch_size = batch_size
        self._changed = threading.Condition()
        self._jobs: dict[bool, deque[_Job]] = {False: deque(), True: deque()}
        self._closed = False
        self._threads = [
            threading.Thread(target=self._work, args=(bulk,), name="batcher", daemon=True)
            for bulk in (False, True)
            for _ in range(lanes)
        ]
        for thread in self._threads:
            thread.start()

    def submit(
        self, model: Model, windows: Sequence[NDArray[np.uint8]], *, bulk: bool, wanted: Callable[[], bool]
    ) -> Future[Floats]:
        """`windows` are views of one size, copied a batch at a time. Work stops once `wanted()` is false."""
        job = _Job(model, windows, wanted)
        with self._changed:
            self._jobs[bulk].append(job)
            self._changed.notify_all()
        return job.result

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        for job in (*self._jobs[False], *self._jobs[True]):
            job.result.cancel()

    def _work(self, bulk: bool) -> None:
        if bulk and sys.platform == "linux":
            with contextlib.suppress(OSError):
                os.nice(_BULK_NICENESS)  # on Linux, this thread alone
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or (self._jobs[bulk] and not (bulk and self._jobs[False])))
                if self._closed:
                    return
                batch = self._take(self._jobs[bulk])
                self._changed.notify_all()
            if batch:
                self._run(batch)

    def _take(self, jobs: deque[_Job]) -> list[tuple[_Job, slice]]:
        """Fills a batch from the jobs in turn, so that a long strip holds up no other image."""
        waiting = sum(len(job.windows) - job.taken for job in jobs)
        # Smaller batches when there is little to do, so that one image is shared among the lanes.
        room = min(self._batch_size, math.ceil(waiting / self._lanes))
        kind = jobs[0].model, jobs[0].windows[0].shape
        batch = []
        for job in list(jobs):
            if not room or (job.model, job.windows[0].shape) != kind:
                continue
            jobs.remove(job)
            if not job.result.done() and not job.wanted():
                job.result.set_exception(DeadlineExceeded("The caller no longer waits for these vectors."))
            if job.result.done():
                continue
            part = slice(job.taken, min(job.taken + room, len(job.windows)))
            batch.append((job, part))
            room -= part.stop - part.start
            job.taken = part.stop
            if job.taken < len(job.windows):
                jobs.append(job)
        return batch

    def _run(self, batch: list[tuple[_Job, slice]]) -> None:
        try:
            vectors = batch[0][0].model(np.stack([window for job, part in batch for window in job.windows[part]]))
        except Exception as error:
            with self._changed:
                for job, _ in batch:
                    if not job.result.done():
                        job.result.set_exception(error)
            return
        with self._changed:
            for job, part in batch:
                if job.vectors is None:
                    job.vectors = np.empty((len(job.windows), *vectors.shape[1:]), np.float32)
                count = part.stop - part.start
                job.vectors[part], vectors = vectors[:count], vectors[count:]
                job.done += count
                if job.done == len(job.windows) and not job.result.done():
                    job.result.set_result(job.vectors)

"""Batches windows across requests, and keeps queries ahead of imports."""

import contextlib
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from outcrop.errors import DeadlineExceeded
from outcrop.extraction.network import Windows
from outcrop.vectors import Floats

Model = Callable[[list[Windows]], Floats]
_BULK_NICENESS = 12
_LINGER_SECONDS = 0.025


def yield_to_others() -> None:
    """Lowers the priority of this thread, which only Linux can."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _BULK_NICENESS)


@dataclass(eq=False)
class _Job:
    model: Model
    batch_size: int
    windows: Windows
    wanted: Callable[[], bool]
    result: Future[Floats] = field(default_factory=Future)
    vectors: Floats | None = None
    arrived: float = field(default_factory=time.monotonic)
    taken: int = 0
    done: int = 0


class Batcher:
    """Two sets of threads, one for queries and one for bulk work.

    A query starts at once on a thread of its own set. Bulk threads start no batch while a query waits, and on Linux
    the batch that they are in yields the CPU to it. They wait a moment for a batch to fill, as a full one runs faster.
    """

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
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
        self, model: Model, batch_size: int, windows: Windows, *, bulk: bool, wanted: Callable[[], bool]
    ) -> Future[Floats]:
        """Work stops once `wanted()` is false."""
        job = _Job(model, batch_size, windows, wanted)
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
        if bulk:
            yield_to_others()
        while True:
            with self._changed:
                while not self._closed and (delay := self._delay(bulk)) != 0:
                    self._changed.wait(delay)
                if self._closed:
                    return
                batch = self._take(bulk)
                self._changed.notify_all()
            if batch:
                self._run(batch)

    def _delay(self, bulk: bool) -> float | None:
        """How long a lane should wait before it takes a batch. None is until something changes."""
        if not self._jobs[bulk] or (bulk and self._jobs[False]):
            return None
        if not bulk or self._waiting(bulk) >= self._jobs[bulk][0].batch_size:
            return 0
        return max(0, min(job.arrived for job in self._jobs[bulk]) + _LINGER_SECONDS - time.monotonic())

    def _waiting(self, bulk: bool) -> int:
        return sum(len(job.windows) - job.taken for job in self._jobs[bulk])

    def _take(self, bulk: bool) -> list[tuple[_Job, slice]]:
        """Fills a batch from the jobs in turn, so that a long strip holds up no other image."""
        jobs, waiting, room = self._jobs[bulk], self._waiting(bulk), self._jobs[bulk][0].batch_size
        if not bulk or waiting < room:  # so that one image is shared among the lanes
            room = min(room, math.ceil(waiting / self.lanes))
        kind = jobs[0].model, jobs[0].windows.size
        batch = []
        for job in list(jobs):
            if not room or (job.model, job.windows.size) != kind:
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
            vectors = batch[0][0].model([job.windows[part] for job, part in batch])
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

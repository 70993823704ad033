"""Takes tickets from the queue while it has room, and keeps their leases alive."""

import contextlib
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from outcrop.errors import Unavailable
from outcrop.ingest.attempt import MAX_TRIES, Attempts, NotNow
from outcrop.queue.contract import LANES, SINGLE, Lease, Queue
from outcrop.serving.logs import Complaint
from outcrop.serving.status import explain

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 1
_TAKE_SECONDS = 0.25
_SINGLES_POLL_SECONDS = 0.2


class Worker:
    """Works on `slots` documents at once, and on one more if that is a single upload."""

    def __init__(self, queue: Queue, attempts: Attempts, slots: int, stopping: threading.Event) -> None:
        self._queue = queue
        self._attempts = attempts
        self._slots = slots
        self._stopping = stopping
        self._threads = ThreadPoolExecutor(slots + 1, thread_name_prefix="ingest")
        self._held: set[Lease] = set()
        self._changed = threading.Condition()
        self._complaint = Complaint(log, "Documents are waiting")

    def start(self) -> None:
        for duty in (self._take, self._beat):
            threading.Thread(target=duty, daemon=True).start()

    def drain(self, seconds: float) -> None:
        """What has not ended in that time goes back to the queue, and is not held against its document."""
        with self._changed:
            self._changed.wait_for(lambda: not self._held, seconds)
        self._attempts.giving_up.set()
        with contextlib.suppress(Unavailable):
            for lease in list(self._held):
                self._queue.put_off(lease, 0, failures=lease.failures)

    def _take(self) -> None:
        while not self._stopping.is_set():
            try:
                if lease := self._next():
                    self._start(lease)
            except Unavailable as error:
                self._complaint.make(str(error))
                self._stopping.wait(_PAUSE_SECONDS)

    def _next(self) -> Lease | None:
        if len(self._held) < self._slots:
            return self._queue.take(LANES, _TAKE_SECONDS)
        if len(self._held) == self._slots and (lease := self._queue.take([SINGLE], 0)):
            return lease
        with self._changed:
            self._changed.wait_for(lambda: len(self._held) < self._slots, _SINGLES_POLL_SECONDS)
        return None

    def _start(self, lease: Lease) -> None:
        # A document that kills this process takes its neighbours with it. Its last try runs alone, so that none of
        # them can use up its own tries that way.
        alone = lease.failures == MAX_TRIES - 1
        with self._changed:
            self._held.add(lease)
            self._changed.wait_for(lambda: not alone or len(self._held) == 1)
        ended = self._threads.submit(self._work, lease)
        if alone:
            ended.result()

    def _work(self, lease: Lease) -> None:
        later: NotNow | None = None
        try:
            if self._stopping.is_set():
                raise NotNow("The worker is stopping.")
            with contextlib.suppress(Unavailable):
                self._queue.begin(lease)
            self._attempts.run(lease)
        except NotNow as error:
            later = error
        except Exception as error:
            later = NotNow(str(explain(error)), counts=True)
        try:
            with contextlib.suppress(Unavailable):  # then the lease runs out, and the next worker finds it over or not
                self._end(lease, later)
        finally:
            with self._changed:
                self._held.remove(lease)
                self._changed.notify_all()

    def _end(self, lease: Lease, later: NotNow | None) -> None:
        if later is None:
            self._queue.finish(lease)
        elif self._stopping.is_set():
            self._queue.put_off(lease, 0, failures=lease.failures)
        else:
            self._complaint.make(str(later))
            self._queue.put_off(lease, lease.next_delay, failures=lease.failures + later.counts)
            self._stopping.wait(_PAUSE_SECONDS)  # the next would most likely fare no better

    def _beat(self) -> None:
        while True:
            time.sleep(self._queue.lease_seconds / 4)
            with contextlib.suppress(Unavailable):
                self._queue.keep(list(self._held))

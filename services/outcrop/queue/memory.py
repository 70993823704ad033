"""The queue of a gateway and workers in one process. They die together, so leases never expire."""

import heapq
import threading
import time
from collections import deque
from collections.abc import Sequence

from outcrop.queue.contract import LANES, Lease, Ticket


class MemoryQueue:
    lease_seconds = 3600.0

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lanes: dict[str, deque[Ticket]] = {lane: deque() for lane in LANES}
        self._later: list[tuple[float, str, Ticket]] = []
        self._counts: dict[Ticket, tuple[int, int]] = {}  # failures and delays

    def offer(self, lane: str, tickets: Sequence[Ticket]) -> None:
        with self._changed:
            for ticket in tickets:
                if ticket not in self._counts:
                    self._counts[ticket] = 0, 0
                    self._lanes[lane].append(ticket)
            self._changed.notify_all()

    def take(self, lanes: Sequence[str], seconds: float) -> Lease | None:
        with self._changed:
            return self._changed.wait_for(lambda: self._next(lanes), seconds)

    def begin(self, lease: Lease) -> None:
        with self._changed:
            self._counts[lease.ticket] = lease.failures + 1, lease.delays

    def keep(self, leases: Sequence[Lease]) -> None:
        pass

    def finish(self, lease: Lease) -> None:
        with self._changed:
            self._counts.pop(lease.ticket, None)

    def put_off(self, lease: Lease, seconds: float, *, failures: int) -> None:
        with self._changed:
            self._counts[lease.ticket] = failures, lease.delays + 1
            heapq.heappush(self._later, (time.monotonic() + seconds, lease.lane, lease.ticket))

    def leads(self, duty: str) -> bool:
        return True

    def _next(self, lanes: Sequence[str]) -> Lease | None:
        while self._later and self._later[0][0] <= time.monotonic():
            _, lane, ticket = heapq.heappop(self._later)
            self._lanes[lane].append(ticket)
        for lane in lanes:
            if self._lanes[lane]:
                ticket = self._lanes[lane].popleft()
                return Lease(ticket, lane, "", *self._counts[ticket])
        return None

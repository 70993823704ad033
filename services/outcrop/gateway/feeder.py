"""Keeps the queue filled from the catalogue's pending marks, so that whatever the queue loses comes back."""

import time

from outcrop.gateway.archive import Archive
from outcrop.queue.contract import LANES, Queue, Ticket
from outcrop.serving import metrics

WINDOW = 2000
"""The queue holds this many of each collection's oldest, so one tenant's import delays another's by no more."""
_AGAIN_SECONDS = 2


class Feeder:
    """Every gateway runs one: the queue ignores what it holds already."""

    def __init__(self, archive: Archive, queue: Queue) -> None:
        self._archive = archive
        self._queue = queue
        self._offered: set[Ticket] = set()
        self._forget_at = 0.0
        self._sequence = -1

    def step(self) -> None:
        if time.monotonic() > self._forget_at:
            self._offered, self._sequence, self._forget_at = set(), -1, time.monotonic() + _AGAIN_SECONDS
        sequence, fresh = self._archive.catalogue.sequence, {lane: list[Ticket]() for lane in LANES}
        with self._archive.view() as view:
            if self._archive.catalogue.sequence == self._sequence:
                return
            backlog = dict.fromkeys(LANES, 0)
            for record, *counts in view.backlogs():
                oldest = (
                    view.pending(record.uid, WINDOW, bulk=False),
                    view.pending(record.uid, WINDOW, bulk=True),
                    view.outdated(record, WINDOW),
                )
                for lane, count, rows in zip(LANES, counts, oldest, strict=True):
                    backlog[lane] += count
                    fresh[lane] += (Ticket(*row) for row in rows if row not in self._offered)
        for lane in LANES:
            metrics.BACKLOG.labels(lane).set(backlog[lane])
        for lane, tickets in fresh.items():
            if tickets:
                self._queue.offer(lane, tickets)
                self._offered.update(tickets)
        self._sequence = sequence

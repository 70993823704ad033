"""Long work behind a streamed reply."""

import queue
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from outcrop.errors import Unavailable
from outcrop.serving.server import Context

Reply = TypeVar("Reply")
Checkpoint = Callable[[], None]
"""Raises if nobody waits for the work any more."""


def streamed(
    work: Callable[[Callable[[Reply], None], Checkpoint], None], context: Context, stopping: threading.Event
) -> Iterator[Reply]:
    """What `work` sends, from a thread of its own: it reports from deep inside loops, where nothing can yield."""
    outbox: queue.SimpleQueue[Reply | Exception | None] = queue.SimpleQueue()

    def checkpoint() -> None:
        if stopping.is_set() or not context.is_active():
            raise Unavailable("The server stopped while it ran. Start it again.")

    def run() -> None:
        try:
            work(outbox.put, checkpoint)
            outbox.put(None)
        except Exception as error:
            outbox.put(error)

    threading.Thread(target=run, daemon=True).start()
    while (item := outbox.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item

"""Refuses work at once when too much is waiting, so that callers can back off or try another replica."""

import contextlib
import threading
from collections.abc import Iterator

from outcrop.errors import Overloaded

MAX_WAITING_SECONDS = 5.0
_MOST_FOR_ONE = 0.5  # requests take turns, so a very large one holds up others no more than this


class Admission:
    """Queries count only against each other, and bulk requests against both, so bulk requests are refused first."""

    def __init__(self, always: int) -> None:
        """`always` requests of each kind are let in, however slow they are."""
        self._always = always
        self._lock = threading.Lock()
        self._admitted: dict[bool, list[float]] = {False: [], True: []}

    @contextlib.contextmanager
    def __call__(self, seconds: float, *, bulk: bool) -> Iterator[None]:
        """For a request that would take about `seconds` if it were alone."""
        own, seconds = self._admitted[bulk], min(seconds, _MOST_FOR_ONE)
        with self._lock:
            waiting = sum(self._admitted[False]) + bulk * sum(self._admitted[True])
            if waiting > MAX_WAITING_SECONDS and len(own) >= self._always:
                raise Overloaded(f"The models have {waiting:.0f} seconds of work waiting. Try again shortly.")
            own.append(seconds)
        try:
            yield
        finally:
            with self._lock:
                own.remove(seconds)

"""Which failed calls are repeated, and when. resources.proto states the rule for other languages."""

import functools
import random
import time

from google.protobuf import descriptor_pool

from outcrop.errors import OutcropError, Overloaded, Unavailable, Unreachable
from outcrop.scope import Scope

PATIENCE_SECONDS = 30
_FIRST_CONTACT_SECONDS = 0.5  # a wrong address should be reported, not waited for
_OTHER_REPLICA_SECONDS = 0.1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0


class Retries:
    """The tries of one call."""

    def __init__(self, method: str, scope: Scope, deadline: float, *, answered_before: bool) -> None:
        self._method = method
        self._scope = scope
        self._deadline = deadline
        self._answered_before = answered_before
        self._failing_since: float | None = None
        self._pause = _FIRST_PAUSE

    def pause(self, error: OutcropError) -> float | None:
        """How long to wait before the next try. None if there is to be none."""
        now, pause = time.monotonic(), self._pause * random.uniform(0.5, 1)
        self._failing_since = self._failing_since or now
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return pause if now + pause < min(self._failing_since + self._patience(error), self._deadline) else None

    def _patience(self, error: OutcropError) -> float:
        # A service waits only for the service that it calls itself. All else it reports at once, so that tries are
        # not multiplied along a chain of calls.
        serving = self._scope.started is not None
        patience = PATIENCE_SECONDS if self._scope.patience is None else self._scope.patience
        if isinstance(error, Overloaded):
            return min(patience, _OTHER_REPLICA_SECONDS) if serving else patience  # which alone may be endless
        if not isinstance(error, Unavailable) or not _is_idempotent(self._method):
            return 0
        if isinstance(error, Unreachable):
            return min(patience, PATIENCE_SECONDS if self._answered_before else _FIRST_CONTACT_SECONDS)
        return 0 if serving else min(patience, PATIENCE_SECONDS)


@functools.cache
def _is_idempotent(method: str) -> bool:
    descriptor = descriptor_pool.Default().FindMethodByName(method[1:].replace("/", "."))
    return bool(descriptor.GetOptions().idempotency_level)

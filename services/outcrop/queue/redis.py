"""The queue on Redis Streams. queue.lua has its steps."""

import contextlib
import json
import logging
import math
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from outcrop import settings
from outcrop.batches import batches
from outcrop.errors import FailedPrecondition, InvalidArgument, Unavailable
from outcrop.queue.contract import LANES, Lease, Ticket

log = logging.getLogger(__name__)

_SCRIPT = Path(__file__).with_name("queue.lua").read_text()
_TIMEOUT_SECONDS = 5
_LEAD_SECONDS = 1  # for which an answer to `leads` stands


class RedisQueue:
    def __init__(self, url: str, archive: str) -> None:
        """Archives that share a Redis are kept apart by `archive`."""
        self.lease_seconds: float = settings.number("OUTCROP_LEASE_SECONDS", 30)
        try:
            self._redis = redis.Redis.from_url(
                url,
                password=os.environ.get("OUTCROP_REDIS_PASSWORD") or None,
                decode_responses=True,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 1),  # for a connection that has gone stale
            )
        except ValueError:  # its message may quote the password
            raise InvalidArgument("OUTCROP_REDIS_URL is no URL such as redis://:PASSWORD@HOST:6379/0.") from None
        self._prefix = f"outcrop:{archive}:"
        self._keys = [self._prefix + name for name in ("failures", "delays", "later", *LANES)]
        self._script = self._redis.register_script(_SCRIPT)
        self._token = secrets.token_hex(8)
        self._leads: dict[str, tuple[float, float]] = {}  # when it was asked for, and until when it is held
        try:
            self._redis.ping()
        except redis.AuthenticationError:
            raise FailedPrecondition("Redis refuses the password in OUTCROP_REDIS_URL or _PASSWORD.") from None
        except redis.RedisError as error:
            log.warning("Redis is not there yet: %s", error)

    def offer(self, lane: str, tickets: Sequence[Ticket]) -> None:
        for batch in batches(tickets, 1000):
            self._step("offer", lane, *map(json.dumps, batch))

    def take(self, lanes: Sequence[str], seconds: float) -> Lease | None:
        token, deadline = secrets.token_hex(8), time.monotonic() + seconds
        while True:
            kind, *answer = self._step("take", token, self._lease_ms, *lanes)
            if kind == "lease":
                ticket, lane, failures, delays = answer
                return Lease(Ticket(*json.loads(ticket)), lane, token, int(failures), int(delays))
            if (left := min(deadline - time.monotonic(), _TIMEOUT_SECONDS / 2)) <= 0:
                return None
            with _as_unavailable():
                last_ids: Any = {self._prefix + lane: last for lane, last in zip(lanes, answer, strict=True)}
                self._redis.xread(last_ids, count=1, block=math.ceil(1000 * left))

    def begin(self, lease: Lease) -> None:
        self._on(lease, "begin", lease.failures + 1)

    def keep(self, leases: Sequence[Lease]) -> None:
        for lease in leases:
            self._on(lease, "keep")

    def finish(self, lease: Lease) -> None:
        self._on(lease, "finish")

    def put_off(self, lease: Lease, seconds: float, *, failures: int) -> None:
        self._on(lease, "put_off", round(1000 * seconds), failures)

    def leads(self, duty: str) -> bool:
        """While Redis is away, a leader stays one until its lease would have run out."""
        now = time.monotonic()
        asked, until = self._leads.get(duty, (-math.inf, 0.0))
        if now > asked + min(_LEAD_SECONDS, self.lease_seconds / 3):
            with contextlib.suppress(Unavailable):
                until = now + self.lease_seconds if self._step("lead", self._token, self._lease_ms, duty=duty) else 0
            self._leads[duty] = time.monotonic(), until
        return time.monotonic() < until

    def close(self) -> None:
        """Hands its duties over at once."""
        with contextlib.suppress(Unavailable):
            for duty in list(self._leads):
                self._leads[duty] = math.inf, 0
                self._step("resign", self._token, duty=duty)

    @property
    def _lease_ms(self) -> int:
        return round(1000 * self.lease_seconds)

    def _on(self, lease: Lease, step: str, *arguments: int) -> None:
        self._step(step, lease.lane, lease.token, json.dumps(lease.ticket), *arguments)

    def _step(self, *arguments: str | int, duty: str = "") -> Any:
        with _as_unavailable():
            return self._script([*self._keys, f"{self._prefix}leader:{duty}"], arguments)


@contextlib.contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"Redis cannot be used: {error}") from None

"""What the gateway and the ingest workers ask of a queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

LANES = SINGLE, BULK, REFRESH = ("single", "bulk", "refresh")
"""In the order in which they are served: single uploads, imports, and documents that are outdated."""
_MOST_DELAY_SECONDS = 30


class Ticket(NamedTuple):
    """One piece of work. It is over once its document has another `task_number`."""

    collection_uid: str
    document_id: str
    task_number: int


@dataclass(frozen=True)
class Lease:
    ticket: Ticket
    lane: str
    token: str
    failures: int
    """How many tries began and then failed, or were never heard of again."""
    delays: int
    """How often it has been put off, for whatever reason."""

    @property
    def next_delay(self) -> float:
        return min(2 ** min(self.delays, 10) / 2, _MOST_DELAY_SECONDS)


class Queue(Protocol):
    """Each method but `leads` may raise Unavailable."""

    lease_seconds: float

    def offer(self, lane: str, tickets: Sequence[Ticket]) -> None:
        """Adds those that it does not hold already, be they waiting, leased or put off."""

    def take(self, lanes: Sequence[str], seconds: float) -> Lease | None:
        """The oldest ticket of the first lane that has one. It may wait that long for one."""

    def begin(self, lease: Lease) -> None:
        """Counts a try as failed, so that one which kills its worker is counted too."""

    def keep(self, leases: Sequence[Lease]) -> None:
        """The heartbeat. Without one for `lease_seconds`, a ticket goes to another worker."""

    def finish(self, lease: Lease) -> None: ...

    def put_off(self, lease: Lease, seconds: float, *, failures: int) -> None:
        """The ticket comes back after that long, with that count."""

    def leads(self, duty: str) -> bool:
        """True in one of the processes that ask. When the lead changes hands, two may hold it for a second."""

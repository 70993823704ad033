"""The gateway's background work. Each duty acts on the catalogue as it stands, so a restart loses nothing."""

import logging
import time
from collections.abc import Callable

from outcrop.gateway.archive import Archive
from outcrop.serving.logs import Complaint
from outcrop.serving.status import explain

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25  # for what other gateways have written
_REST = 10  # times as long as it worked, so that a busy import is not slowed by its own bookkeeping


def repeat(archive: Archive, step: Callable[[], None], trouble: str, *, eager: bool) -> None:
    """Runs `step` four times a second until the gateway stops. An eager one also runs after each change."""
    complaint = Complaint(log, trouble)
    while not archive.stopping.is_set():
        sequence, started = archive.catalogue.sequence, time.thread_time()
        try:
            step()
        except Exception as error:
            if not archive.stopping.wait(1):
                complaint.make(str(error if isinstance(error, OSError) else explain(error)))
        archive.stopping.wait(min(_REST * (time.thread_time() - started), _LOOK_SECONDS) if eager else _LOOK_SECONDS)
        if eager:
            archive.catalogue.wait_for_change(sequence, _LOOK_SECONDS)

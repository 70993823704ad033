"""The one map from failures to what a caller is told."""

import errno
import logging

from outcrop import scope
from outcrop.client.channel import OVERLOADED
from outcrop.errors import NotFound, OutcropError, Overloaded, ResourceExhausted, Unavailable, UnreadableFile

log = logging.getLogger(__name__)


def explain(error: BaseException) -> OutcropError:
    """Any failure as the error that a caller is shown."""
    if isinstance(error, OutcropError):
        return error
    if is_disk_full(error):
        return ResourceExhausted("The disk is full. Nothing was acknowledged; free some space and try again.")
    if isinstance(error, FileNotFoundError):
        return NotFound("It is no longer in the store: it was deleted or replaced a moment ago.")
    if isinstance(error, OSError):
        message = f"The store cannot be used: {str(error.strerror or error).rstrip('.')}."
        told = f"{message} ({error.filename})" if error.filename else message
        log.error("%s", told, exc_info=error if log.isEnabledFor(logging.DEBUG) else None)
        return Unavailable(message)
    log.error("Unforeseen failure", exc_info=error)
    request = f" of request {request_id}" if (request_id := scope.current.get().request_id) else ""
    return OutcropError(f"Outcrop failed with {type(error).__name__}; the server's log has the details{request}.")


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorname", "") == "SQLITE_FULL"


def cause_of(error: OutcropError) -> str:
    """For the trailer. That there is one at all tells Outcrop's own answer from gRPC's."""
    if isinstance(error, UnreadableFile):
        return error.cause
    return OVERLOADED if isinstance(error, Overloaded) else "-"

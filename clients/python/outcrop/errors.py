"""The errors that the services raise and the client raises again, each with its gRPC status."""

from enum import StrEnum


class OutcropError(Exception):
    """The base of every error that Outcrop explains. `status` names its gRPC status code."""

    status = "INTERNAL"


class InvalidArgument(OutcropError):
    """The request is wrong, whatever the state of the archive."""

    status = "INVALID_ARGUMENT"


class NotFound(OutcropError):
    """What the request names does not exist, or the caller may not see it."""

    status = "NOT_FOUND"


class AlreadyExists(OutcropError):
    """What the request would create exists, with other settings."""

    status = "ALREADY_EXISTS"


class FailedPrecondition(OutcropError):
    """The archive or the installation must change before the request can succeed."""

    status = "FAILED_PRECONDITION"


class Superseded(OutcropError):
    """A newer write won."""

    status = "ABORTED"


class Unauthenticated(OutcropError):
    """The call carries no valid credentials."""

    status = "UNAUTHENTICATED"


class PermissionDenied(OutcropError):
    """The key does not allow the call."""

    status = "PERMISSION_DENIED"


class ResourceExhausted(OutcropError):
    """The service is overloaded, a message is too large or the store is full."""

    status = "RESOURCE_EXHAUSTED"


class Overloaded(ResourceExhausted):
    """The call was refused before it did anything, and can be repeated after a pause."""


class Unavailable(OutcropError):
    """A service or the store is away. The call can be repeated."""

    status = "UNAVAILABLE"


class Unreachable(Unavailable):
    """Nothing answers at the address, or the connection broke."""


class DeadlineExceeded(OutcropError):
    """The call did not finish in the time allowed."""

    status = "DEADLINE_EXCEEDED"


class Cause(StrEnum):
    """Why a file cannot be read."""

    EMPTY = "empty"
    UNSUPPORTED = "unsupported"
    DAMAGED = "damaged"
    ENCRYPTED = "encrypted"
    OVER_LIMIT = "over_limit"


class UnreadableFile(InvalidArgument):
    """A document or an image cannot be read. The message does not name the file: the caller knows it."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message

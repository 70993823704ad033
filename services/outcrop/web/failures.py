"""Errors as the Connect protocol writes them: an HTTP status, and a code and a message in JSON."""

import json
from dataclasses import dataclass, field
from typing import Any

import grpc
from starlette.responses import Response

from outcrop.client.channel import CAUSE_TRAILER
from outcrop.errors import OutcropError

_STATUSES = {
    "invalid_argument": 400,
    "failed_precondition": 400,
    "out_of_range": 400,
    "unauthenticated": 401,
    "permission_denied": 403,
    "not_found": 404,
    "already_exists": 409,
    "aborted": 409,
    "resource_exhausted": 429,
    "canceled": 499,
    "unimplemented": 501,
    "unavailable": 503,
    "deadline_exceeded": 504,
}


@dataclass
class Failure(Exception):
    code: str
    message: str
    status: int = 0
    """Where HTTP has a more exact one than the code's."""
    headers: dict[str, str] = field(default_factory=dict)

    def fields(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}

    def response(self) -> Response:
        challenge = {"www-authenticate": "Bearer"} if self.code == "unauthenticated" else {}
        status = self.status or _STATUSES.get(self.code, 500)
        return Response(json.dumps(self.fields()) + "\n", status, self.headers | challenge, "application/json")


def failure_of(error: Failure | OutcropError | grpc.RpcError) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OutcropError):
        return Failure(error.status.lower(), str(error))
    trailers: Any = error.trailing_metadata() or ()
    cause = {name: value for name, value in trailers if name == CAUSE_TRAILER and value != "-"}
    code = error.code().name.lower().replace("cancelled", "canceled")
    return Failure(code, error.details() or code, headers=cause)

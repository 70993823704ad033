"""Routes a request to the API or to the page's files, and puts the protective headers on every response."""

import re
import uuid

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from outcrop.errors import OutcropError, PermissionDenied
from outcrop.web.exchange import Exchange
from outcrop.web.failures import Failure, failure_of
from outcrop.web.files import Files
from outcrop.web.guard import stranger
from outcrop.web.methods import public_methods
from outcrop.web.upstream import Upstream

_ALWAYS = {
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
}
_API = _ALWAYS | {
    "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "cache-control": "no-store",
}
_PAGE = _ALWAYS | {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-opener-policy": "same-origin",
}
_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)


class App:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._methods = public_methods()
        self._files = Files()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, page = Request(scope, receive), not scope["path"].startswith("/outcrop.")
        given = request.headers.get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PAGE if page else _API | {"x-request-id": request_id})
            await send(message)

        try:
            # A key is sent only by a page that holds it, so where one is needed, other sites can do nothing.
            if (reason := stranger(request, page=page)) and not await self._upstream.needs_keys():
                raise PermissionDenied(f"This archive has no keys, so it refuses the request: {reason}.")
            if page:
                await self._files.response(scope["path"])(scope, receive, protected)
            else:
                await self._call(request, request_id, protected)
        except (Failure, OutcropError) as error:
            await failure_of(error).response()(scope, receive, protected)
        except ClientDisconnect:
            pass

    async def _call(self, request: Request, request_id: str, send: Send) -> None:
        path = request.scope["path"]
        if not (method := self._methods.get(path)):
            raise Failure("unimplemented", f"There is no call {path[:120]!r}.", 404)
        if request.method not in method.verbs:
            allowed = {"allow": ", ".join(method.verbs)}
            raise Failure("unimplemented", f"This call takes {' or '.join(method.verbs)}.", 405, allowed)
        if request.headers.get("content-encoding", "identity") != "identity":
            raise Failure("unimplemented", "A request cannot be compressed.", 415)
        await Exchange(self._upstream, method, request, request_id).run(send)

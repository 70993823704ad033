"""A certificate that is renewed in place is taken up without a restart."""

import contextlib
import ssl
from pathlib import Path

from outcrop.errors import FailedPrecondition


def renewing_context(certificate: str, key: str) -> ssl.SSLContext:
    def stamps() -> list[int]:
        return [Path(path).stat().st_mtime_ns for path in (certificate, key)]

    def loaded() -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate, key)
        return context

    try:
        seen, newest = stamps(), loaded()
    except OSError as error:
        raise FailedPrecondition(f"{certificate} and {key} are no certificate and its key: {error}.") from None

    def on_handshake(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        nonlocal seen, newest
        with contextlib.suppress(OSError):  # one file is new and the other not yet
            if (now := stamps()) != seen:
                seen, newest = now, loaded()
        connection.context = newest

    newest.sni_callback = on_handshake
    return newest

"""A server's certificate."""

import os
import ssl
from pathlib import Path
from typing import NamedTuple

import grpc

from outcrop.client.transport import read_pem
from outcrop.errors import InvalidArgument


class Certificate(NamedTuple):
    """The paths of two PEM files."""

    chain: str
    key: str


def own_certificate() -> Certificate | None:
    certificate = Certificate(os.environ.get("OUTCROP_TLS_CERT", ""), os.environ.get("OUTCROP_TLS_KEY", ""))
    if not any(certificate):
        return None
    if not all(certificate):
        raise InvalidArgument("TLS needs both OUTCROP_TLS_CERT and OUTCROP_TLS_KEY.")
    _configuration(certificate)
    return certificate


def credentials(certificate: Certificate) -> grpc.ServerCredentials:
    """Files that are renewed in place are taken up by the next connection."""
    loaded = _stamp(certificate)

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        nonlocal loaded
        try:
            if (stamp := _stamp(certificate)) == loaded:
                return None
            configuration, loaded = _configuration(certificate), stamp
        except (OSError, InvalidArgument):  # one of the two is written, and the other not yet
            return None
        return configuration

    return grpc.dynamic_ssl_server_credentials(_configuration(certificate), renewed)  # type: ignore[arg-type]


def _stamp(certificate: Certificate) -> list[int]:
    return [Path(path).stat().st_mtime_ns for path in certificate]


def _configuration(certificate: Certificate) -> grpc.ServerCertificateConfiguration:
    pair = read_pem(certificate.key), read_pem(certificate.chain)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*certificate, password=b"")
    except ssl.SSLError as error:
        raise InvalidArgument(
            f"{certificate.key} is not the unencrypted key of the certificate {certificate.chain} ({error.reason})."
        ) from None
    return grpc.ssl_server_certificate_configuration([pair])

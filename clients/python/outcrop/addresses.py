"""What an address means."""

import contextlib
import ipaddress


def host_of(address: str) -> str:
    return address.rpartition(":")[0].strip("[]")


def is_private(address: str) -> bool:
    """Whether only this machine can reach it, or each replica that it lists."""
    return address.startswith("unix:") or all(_is_loopback(host_of(one)) for one in address.split(","))


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False

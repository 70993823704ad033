"""Settings from `OUTCROP_*` environment variables. docs/configuration.md lists them."""

import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from outcrop.errors import InvalidArgument

SERVICES = ("gateway", "ingest", "extraction", "classification", "search", "descriptors")
DOORS = ("gateway", "dispatch", *SERVICES[1:])
"""What has an address: each service, and the gateway's door for ingest workers. Their ports count up."""
DEFAULT_PORT = 7420
PRECISIONS = ("int8", "fp16", "fp32")
_LEAST_SECRET = 24


def home() -> Path:
    """The data folder."""
    return _folder("OUTCROP_HOME", platformdirs.user_data_dir("outcrop"))


def cache() -> Path:
    """The folder of exported models and cached vectors."""
    return _folder("OUTCROP_CACHE", platformdirs.user_cache_dir("outcrop"))


def threads() -> int:
    """How many CPUs to use: those that this process may run on, and no more than a container's quota."""
    if chosen := number("OUTCROP_THREADS", 0):
        return chosen
    import joblib

    return joblib.cpu_count()


def number(variable: str, default: int) -> int:
    if not (value := os.environ.get(variable)):
        return default
    if not value.isdecimal() or int(value) < 1:
        raise InvalidArgument(f"{variable} is {value!r}; it must be a whole number from 1.")
    return int(value)


def secrets(variable: str) -> list[str]:
    """Keys of the operator's own making, separated by commas."""
    keys = [key.strip() for key in os.environ.get(variable, "").split(",") if key.strip()]
    if any(len(key) < _LEAST_SECRET or not (key.isascii() and key.isprintable()) for key in keys):
        raise InvalidArgument(
            f"{variable} must have at least {_LEAST_SECRET} ASCII characters. `openssl rand -hex 24` makes one."
        )
    return keys


def tls_is_off() -> bool:
    return choice("OUTCROP_TLS", ("on", "off")) == "off"


def choice(variable: str, allowed: Sequence[str]) -> str:
    """The variable's value, or the first of `allowed` when it is not set."""
    value = os.environ.get(variable) or allowed[0]
    if value not in allowed:
        raise InvalidArgument(f"{variable} is {value!r}; it must be one of {', '.join(allowed)}.")
    return value


def address(door: str) -> str:
    """Where a service that runs on its own listens, and where the others find it."""
    return os.environ.get(address_variable(door)) or f"127.0.0.1:{DEFAULT_PORT + DOORS.index(door)}"


def address_variable(door: str) -> str:
    return f"OUTCROP_{door.upper()}_ADDRESS"


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()

"""The log: text for people, or JSON lines with a request id. Secrets are struck out of both."""

import json
import logging
import os
import re
import time
from datetime import UTC, datetime
from urllib.parse import unquote

from outcrop import scope, settings

CALLS = "outcrop.calls"
"""The logger that has a line for each call."""
_SECRET_VARIABLES = (
    "OUTCROP_KEY",
    "OUTCROP_ADMIN_KEY",
    "OUTCROP_SERVICE_KEY",
    "OUTCROP_REDIS_PASSWORD",
    "OUTCROP_QDRANT_KEY",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
)
_API_KEY = r"outcrop_[0-9a-f]{8,}_\w+"
_URL_PASSWORD = r"://[^/\s:@]*:([^/\s]+)@"


def start(service: str, default_format: str) -> None:
    formats = (default_format, *{"json", "text"} - {default_format})
    as_json = settings.choice("OUTCROP_LOG_FORMAT", formats) == "json"
    level = settings.choice("OUTCROP_LOG", ("info", "debug", "warning", "error")).upper()
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(service, as_json=as_json))
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(as_json)
    logging.getLogger("outcrop").setLevel(level)
    logging.getLogger(CALLS).disabled = not as_json and level != "DEBUG"


class Formatter(logging.Formatter):
    def __init__(self, service: str, *, as_json: bool) -> None:
        super().__init__("%(message)s")
        self._service = service
        self._as_json = as_json
        secrets = [part.strip() for name in _SECRET_VARIABLES for part in os.environ.get(name, "").split(",")]
        secrets += map(unquote, re.findall(_URL_PASSWORD, os.environ.get("OUTCROP_REDIS_URL", "")))
        known = [re.escape(secret) for secret in sorted(secrets, key=len, reverse=True) if len(secret) > 3]
        self._secret = re.compile("|".join([_API_KEY, *known]))

    def format(self, record: logging.LogRecord) -> str:
        message = re.sub(_URL_PASSWORD, "://[secret]@", self._secret.sub("[secret]", super().format(record)))
        if not self._as_json:
            return message
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": message,
            "request_id": self._secret.sub("[secret]", scope.current.get().request_id),
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value != ""})


class Complaint:
    """A warning about something that may go on for long, and so is not repeated within a minute."""

    def __init__(self, log: logging.Logger, subject: str) -> None:
        self._log = log
        self._subject = subject
        self._last = "", 0.0

    def make(self, reason: str) -> None:
        if reason != self._last[0] or time.monotonic() > self._last[1] + 60:
            self._last = reason, time.monotonic()
            self._log.warning("%s: %s", self._subject, reason)

"""Services of one data folder talk over sockets that no other user can open. A socket's path must be short."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from outcrop import settings

_LONGEST_PATH = 99


def socket_folder(stack: contextlib.ExitStack, home: Path) -> Path:
    """A private folder, to which the data folder has a link."""
    link = home / "sockets"
    if link.is_symlink():  # left by a server that was killed
        if link.readlink().name.startswith("outcrop-"):
            for name in settings.DOORS:
                with contextlib.suppress(OSError):
                    (link / name).unlink()
            with contextlib.suppress(OSError):
                link.readlink().rmdir()
        link.unlink()
    short = len(tempfile.gettempdir().encode()) < 64
    folder = Path(tempfile.mkdtemp(prefix="outcrop-", dir=None if short else "/tmp"))
    link.symlink_to(folder)
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    stack.callback(link.unlink, missing_ok=True)
    return folder


def lasting_socket(home: Path) -> str | None:
    """The gateway's socket by way of that link, where a client finds the next owner too."""
    path = bytes(home / "sockets/gateway")
    return f"unix:{quote(path)}" if len(path) <= _LONGEST_PATH else None

"""Objects in an S3 bucket, through obstore."""

import contextlib
import errno
import functools
import mmap
import os
import re
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, BinaryIO

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import S3Store

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.store.objects import CHUNK_BYTES, Listed, token

_URL = re.compile(r"s3://([a-z0-9][a-z0-9.-]*)(?:/+([\w.-]+(?:/[\w.-]+)*)?/*)?", re.ASCII)
_WRITER = "writer"
_REQUEST_BYTES = 8 << 20
_REQUEST_SECONDS = 15  # for each _REQUEST_BYTES
_RETRIES: Any = {
    "max_retries": 6,
    "retry_timeout": timedelta(seconds=4),
    "backoff": {"init_backoff": timedelta(seconds=0.1), "max_backoff": timedelta(seconds=1), "base": 2},
}
_CONFLICT_PAUSES = (0.05, 0.2, 1, 2)
_COPY_PREFIX = "outcrop-object-"
_ABANDONED_SECONDS = 24 * 3600
_FULL = ("QuotaExceeded", "XMinioStorageFull", "InsufficientStorage", "507")


class BucketError(OSError):
    """The bucket cannot be used just now. A write may have happened all the same."""

    def __str__(self) -> str:
        return f"The store in {self.strerror}."


class Bucket:
    """Drafts and local copies lie in the folder for temporary files."""

    concurrency = 16

    def __init__(self, url: str) -> None:
        if not (parts := _URL.fullmatch(url)) or {".", ".."} & set((parts[2] or "").split("/")):
            raise InvalidArgument(
                "OUTCROP_STORE must be a folder, or s3://BUCKET/PREFIX with only letters, digits and . _ - / in it."
            )
        self._url, self._bucket, self._prefix = url, parts[1], parts[2]
        self._client = functools.cache(self._connect)
        try:
            self._store = self._client(_REQUEST_SECONDS)
        except (BaseError, ValueError):
            raise InvalidArgument(f"The AWS_ variables do not say how to reach {url}: one has a bad value.") from None
        for copy in Path(tempfile.gettempdir()).glob(f"{_COPY_PREFIX}*"):
            with contextlib.suppress(OSError):
                if copy.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    copy.unlink()

    def __str__(self) -> str:
        return self._url

    def create(self, key: str, data: Any) -> None:
        """One conditional PUT, also for a large object: obstore cannot make an upload in parts conditional."""
        store, writer = self._client(_REQUEST_SECONDS << (len(data) // _REQUEST_BYTES).bit_length()), token()
        for pause in _CONFLICT_PAUSES:
            with self._explained(), contextlib.suppress(AlreadyExistsError):
                store.put(key, data, mode="create", attributes={_WRITER: writer})
                return
            # A PUT that was repeated, because its answer got lost, finds its own object.
            with self._explained(), contextlib.suppress(FileNotFoundError):
                if store.get(key, options={"head": True}).attributes.get(_WRITER) == writer:
                    return
                raise FileExistsError(errno.EEXIST, "The key is taken", key)
            time.sleep(pause)  # S3 also refuses while a rival's PUT is under way, and that one may fail
        raise BucketError(errno.EBUSY, f"{self} refuses to create an object that it does not hold")

    @contextlib.contextmanager
    def draft(self) -> Iterator[BinaryIO]:
        with tempfile.TemporaryFile() as file:
            yield file

    def publish(self, draft: BinaryIO, key: str) -> None:
        draft.flush()
        size = os.fstat(draft.fileno()).st_size
        # Sent from the file's own pages, not from a copy. It is unmapped when obstore has let go of it.
        self.create(key, memoryview(mmap.mmap(draft.fileno(), size, access=mmap.ACCESS_READ)) if size else b"")

    def read(self, key: str) -> bytes:
        with self._explained(key):
            return bytes(self._store.get(key).bytes())

    def chunks(self, key: str, offset: int, length: int) -> Iterator[bytes]:
        """In short requests, so that a slow reader holds no connection and meets no timeout."""
        for start in range(offset, offset + length, _REQUEST_BYTES):
            end = min(start + _REQUEST_BYTES, offset + length)
            try:
                with self._explained(key):
                    found = self._store.get(key, options={"range": (start, end)})
                    size, data = found.meta["size"], memoryview(found.bytes())
            except EOFError:
                return
            yield from (bytes(data[n : n + CHUNK_BYTES]) for n in range(0, len(data), CHUNK_BYTES))
            if end >= size:
                return

    @contextlib.contextmanager
    def as_file(self, key: str) -> Iterator[Path]:
        with tempfile.NamedTemporaryFile(prefix=_COPY_PREFIX) as copy:
            copy.writelines(self.chunks(key, 0, 1 << 60))
            copy.flush()
            yield Path(copy.name)

    def delete(self, key: str) -> None:
        with self._explained():
            if key.endswith("/"):
                for page in self._store.list(key, chunk_size=1000):
                    self._store.delete([found["path"] for found in page])
            else:
                self._store.delete(key)

    def list(self, folder: str) -> Iterator[Listed]:
        with self._explained():
            for page in self._store.list(folder or None, chunk_size=1000):
                yield from (Listed(found["path"], found["size"], found["last_modified"].timestamp()) for found in page)

    def verify(self, key: str, data: bytes) -> None:
        with contextlib.suppress(FileExistsError):
            self.create(key, data)
            raise FailedPrecondition(
                f"The server of {self} ignores If-None-Match, so two writers could overwrite each other. "
                "Use one that has conditional writes."
            )

    def _connect(self, seconds: int) -> S3Store:
        options: Any = {"timeout": timedelta(seconds=seconds), "connect_timeout": timedelta(seconds=3)}
        options["allow_http"] = os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true", "yes", "on")
        return S3Store(self._bucket, prefix=self._prefix, client_options=options, retry_config=_RETRIES)

    @contextlib.contextmanager
    def _explained(self, key: str | None = None) -> Iterator[None]:
        """obstore's errors quote the server's answer, which may quote credentials, so only its codes are passed on."""
        try:
            yield
        except (BaseError, FileNotFoundError) as error:
            text = str(error)
            code = re.search(r"<Code>(\w+)</Code>", text) or re.search(r"status code: (\d+)", text)
            if not code:
                raise BucketError(errno.EIO, f"{self} {_silence(text)}") from None
            if key and code[1] == "NoSuchKey":  # a 404 of the bucket, or of a proxy, says nothing about the key
                raise FileNotFoundError(errno.ENOENT, "No such object", key) from None
            if key and code[1] in ("InvalidRange", "416"):
                raise EOFError from None
            raise BucketError(errno.ENOSPC if code[1] in _FULL else errno.EIO, f"{self} answers {code[1]}") from None


def _silence(text: str) -> str:
    """Why no answer came."""
    if "BadScheme" in text:
        return "is reached without TLS, which needs AWS_ALLOW_HTTP=true"
    if "/latest/api/token" in text:
        return "needs credentials, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    if "certificate" in text.lower():
        return "has a certificate that is not trusted"
    return "does not answer in time" if "TimedOut" in text else "cannot be reached"

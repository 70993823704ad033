"""The files that a command is to work on, and what went wrong with each."""

import collections
import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from outcrop.cli.common import complain, count
from outcrop.errors import UnreadableFile
from outcrop.images.formats import identify
from outcrop.tables.files import absolute, walk

T = TypeVar("T")

# Also those that Outcrop cannot read but that hold pictures, so that their owner hears of them.
_SUFFIXES = frozenset(
    """.pdf .docx .docm .dotx .pptx .pptm .ppsx .potx .jpg .jpeg .jpe .jfif .png .tif .tiff .webp .heic .heif .avif
    .jp2 .j2k .jpx .bmp .gif .doc .ppt .pps .rtf .odt .odp .ps .eps .svg .emf .wmf .psd .cgm .jxl""".split()
)
_NAMED = 10


class Failures:
    """Names each input that fails, with its cause, and gives the exit status."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, name: object, cause: object) -> None:
        self.count += 1
        complain(f"{name}: {cause.strerror.lower() if isinstance(cause, OSError) and cause.strerror else cause}")

    @property
    def status(self) -> int:
        return int(bool(self.count))


def find_files(paths: Sequence[str], *, besides: Iterable[Path] = ()) -> list[Path]:
    """Expands folders. Their notes, tables and data files are passed over and listed; a file that is named never is."""
    named, left_out = set(map(absolute, paths)), set(map(absolute, besides))
    files: list[Path] = []
    others: list[Path] = []
    for path in walk(paths):
        if path not in left_out:
            (files if path in named or _may_hold_figures(path) else others).append(path)
    for path in others[:_NAMED]:
        complain(f"{path}: passed over, as an unsupported type of file")
    if len(others) > _NAMED:
        types = ", ".join(sorted({path.suffix.lower() or "no extension" for path in others[_NAMED:]})[:20])
        complain(f"Passed over {count(len(others) - _NAMED, 'more file')} of unsupported types: {types}")
    return files


def each_file(
    files: Sequence[Path], work: Callable[[Path], T], failures: Failures, workers: int = 4
) -> Iterator[tuple[Path, T]]:
    """Works on a few files at once, and gives the results in order. A file that cannot be read is a failure."""
    running: collections.deque[tuple[Path, Future[T]]] = collections.deque()
    pool, remaining = ThreadPoolExecutor(workers), iter(files)
    try:
        while True:
            while len(running) < 4 * workers and (path := next(remaining, None)):
                running.append((path, pool.submit(work, path)))
            if not running:
                return
            path, future = running.popleft()
            try:
                result = future.result()
            except (UnreadableFile, OSError) as error:
                failures.add(path, error)
            else:
                yield path, result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _may_hold_figures(path: Path) -> bool:
    if path.suffix.lower() in _SUFFIXES:
        return True
    with contextlib.suppress(OSError), path.open("rb") as file:
        head = file.read(4096)
        return bool(identify(head)) or head.startswith(b"%PDF-") or (head.startswith(b"PK") and not path.suffix)
    return True  # so that trying it names the cause

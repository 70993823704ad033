"""The files that a user means by a list of files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_LITTER = {
    "$recycle.bin",
    "@eadir",
    "__macosx",
    "desktop.ini",
    "ehthumbs.db",
    "icon\r",
    "lost+found",
    "system volume information",
    "thumbs.db",
}


def absolute(path: str | os.PathLike[str]) -> Path:
    """The path made absolute and normalised. Links are not resolved, so it stays the path that the user knows."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def walk(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """Each file once, absolute and normalised, with folders expanded in sorted order.

    Hidden files and what systems leave behind are skipped. A path that is missing, a broken link and a folder that
    cannot be listed are given as they are, so that opening them fails with the cause while the rest goes on.
    """
    given: set[Path] = set()
    entered: set[Path] = set()
    for path in map(absolute, paths):
        if path.is_dir():
            found: Iterable[Path] = _walk_folder(path, path.resolve(), entered)
        else:
            found = [] if _is_litter(path.name) else [path]  # A shell's * names litter too.
        for file in found:
            if file not in given:
                given.add(file)
                yield file


def _is_litter(name: str) -> bool:
    name = name.lower()
    return name in _LITTER or name.startswith(("._", "~$", ".~lock.", ".ds_store")) or name.endswith(":zone.identifier")


def _walk_folder(folder: Path, root: Path, entered: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in entered:
        return
    entered.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith(".") or _is_litter(entry.name):
            continue
        if not entry.is_symlink():
            if entry.is_dir():
                yield from _walk_folder(path, root, entered)
            elif entry.is_file():  # Reading a pipe or a device would never end.
                yield path
        elif os.path.isdir(path):  # noqa: PTH112
            # A folder inside the root is reached under its own name, and one above it was not asked for.
            target = path.resolve()
            if not target.is_relative_to(root) and not root.is_relative_to(target):
                yield from _walk_folder(path, root, entered)
        elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
            yield path

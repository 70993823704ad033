"""The figures of an image file: itself, each page of a TIFF, or what is on the pages of a scanned report."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.inner_text import add_inner_text
from outcrop.errors import UnreadableFile
from outcrop.images.decode import Decoded, Frame, open_frames
from outcrop.sandbox import heartbeat

_PAPER_SHAPES = (11 / 8.5, 2**0.5, 17 / 11, 14 / 8.5)
_PAPER_SIDES = range(1200, 5200)
"""The short side of a report's page in pixels, from 150 to 600 dots an inch."""


def read_image_file(path: Path, *, short_side: int | None, ocr: bool) -> Iterator[FoundFigure | Skipped]:
    """A page that cannot be read is reported, and the file is refused only if none can."""
    with open_frames(path) as frames:
        if len(frames) == 1:
            yield _whole(frames[0], frames[0].decode(short_side=short_side), None, ocr)
            return
        failures: dict[int, UnreadableFile] = {}
        without_figures: list[int] = []
        is_report = False
        for page, frame in enumerate(frames, 1):
            heartbeat()
            try:
                decoded = frame.decode(short_side=short_side)
                if not _is_paper(decoded):
                    yield _whole(frame, decoded, page, ocr)
                elif figures := _on_paper(frame, decoded, page, ocr):
                    is_report = True
                    yield from figures
                else:
                    without_figures.append(page)
            except UnreadableFile as error:
                failures[page] = error
        if len(failures) == len(frames):
            raise failures[1]
        # Where no sheet has a figure on it, the sheets themselves are what the user came to find: logs, forms, notes.
        for page in [] if is_report else without_figures:
            yield _whole(frames[page - 1], frames[page - 1].decode(short_side=short_side), page, ocr)
        yield from (Skipped(f"page {page} cannot be read: {error}") for page, error in failures.items())


def _whole(frame: Frame, decoded: Decoded, page: int | None, ocr: bool) -> FoundFigure:
    figure = FoundFigure(decoded.pixels, page, is_source=True, full_size=decoded.full_size)
    if ocr:
        add_inner_text(figure, lambda side: frame.decode(short_side=side).pixels)
    return figure


def _is_paper(decoded: Decoded) -> bool:
    """Whether this has the shape and size of a scanned sheet, and is mostly blank."""
    short, long = sorted(decoded.full_size)
    if short not in _PAPER_SIDES or all(abs(long / short / shape - 1) > 0.025 for shape in _PAPER_SHAPES):
        return False
    step = max(1, len(decoded.pixels) // 200)
    return bool(np.median(decoded.pixels[::step, ::step, 1]) > 190)


def _on_paper(frame: Frame, decoded: Decoded, page: int, ocr: bool) -> list[FoundFigure]:
    from outcrop.documents.scans import figures_on_scan

    is_reduced = decoded.pixels.shape[1::-1] != decoded.full_size
    return figures_on_scan(frame.decode().pixels if is_reduced else decoded.pixels, page, ocr=ocr)

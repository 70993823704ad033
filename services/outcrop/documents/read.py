"""Any file in, its figures out. Each reader is imported when first needed, so that a worker starts fast."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from outcrop.documents import limits
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.errors import Cause, UnreadableFile
from outcrop.images.formats import identify, read_head
from outcrop.sandbox import heartbeat

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_COMPOUND_STREAMS = {
    "EncryptedPackage": (Cause.ENCRYPTED, "it is protected by a password; save a copy without one"),
    "PowerPoint Document": (Cause.UNSUPPORTED, "it is a PowerPoint 97-2003 file; save it as PPTX or PDF"),
    "__substg1.0_": (Cause.UNSUPPORTED, "it is an Outlook message; save its attachments and add those"),
    "WordDocument": (Cause.UNSUPPORTED, "it is a Word 97-2003 file; save it as DOCX or PDF"),
    "Workbook": (Cause.UNSUPPORTED, "it is an Excel workbook; save its charts as PDF"),
}
_OTHER_KINDS = {
    rb"\{\\rtf": "it is an RTF file; save it as DOCX or PDF",
    rb"%!PS|\xc5\xd0\xd3\xc6": "it is a PostScript file; convert it to PDF",
    rb"\xd7\xcd\xc6\x9a|\x01\0\0\0.{36} EMF": "it is an EMF or WMF drawing; save it as PDF or PNG",
    rb"8BPS": "it is a Photoshop file; save it as TIFF or PNG",
    rb"\x1f\x8b|Rar!|7z\xbc\xaf|.{257}ustar": "it is a packed archive; unpack it and add its files",
    rb"version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    rb"(?i:.*<!doctype html|.*<html)": "it is a web page, which a failed download often leaves; print it to PDF",
    rb".*<svg": "it is an SVG drawing; save it as PDF or PNG",
    rb"[^\0-\x08\x0e-\x19]*\Z": "it is a text file, and Outcrop reads PDF, DOCX, PPTX and images",
}


def read_figures(path: Path, *, short_side: int | None = None, ocr: bool = True) -> Iterator[FoundFigure | Skipped]:
    """The figures of a PDF, DOCX, PPTX or image file, told by its content. Raises `UnreadableFile` with the cause.

    `short_side` lets a figure be decoded smaller, as in `decode`, where it `is_source` or has its `encoded` file.
    """
    limits.check(path.stat().st_size, limits.MAX_BYTES, "bytes")
    head = read_head(path)
    if not head:
        raise UnreadableFile(Cause.EMPTY, "the file is empty")
    if identify(head):
        from outcrop.documents.image_file import read_image_file

        yield from read_image_file(path, short_side=short_side, ocr=ocr)
    elif head.startswith((b"PK\3\4", b"PK\5\6")):
        from outcrop.documents.office.reader import read_office

        yield from read_office(path, short_side=short_side, ocr=ocr)
    elif head.startswith(_COMPOUND_FILE):
        raise _explain_compound_file(path)
    elif re.search(rb"%PDF-\d", head[:1030]):  # Viewers allow a kilobyte of anything before the header.
        from outcrop.documents.pdf import read_pdf

        yield from read_pdf(path, ocr=ocr, progress=heartbeat)
    else:
        kinds = (message for signature, message in _OTHER_KINDS.items() if re.match(signature, head, re.DOTALL))
        raise UnreadableFile(Cause.UNSUPPORTED, next(kinds, "it is not a PDF, DOCX, PPTX or supported image file"))


def _explain_compound_file(path: Path) -> UnreadableFile:
    """Office's old container, which also wraps today's files once they have a password. Its streams' names tell."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for stream, (cause, message) in _COMPOUND_STREAMS.items():
            if data.find(stream.encode("utf-16-le")) >= 0:
                return UnreadableFile(cause, message)
    return UnreadableFile(Cause.UNSUPPORTED, "it is in a binary format of Office 97-2003; save it as PDF")

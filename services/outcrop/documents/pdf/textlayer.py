"""Read a page's text layer as lines."""

import ctypes
import re
import unicodedata
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from outcrop.documents.layout.rect import Matrix, Rect, bounds
from outcrop.documents.layout.text import Line

# PDFium marks a hyphen that breaks a word at the end of a line, and puts no line break after it.
_WORD = re.compile(r"(?:[^\s\x02\ufffe]|\x1e)+[\x02\ufffe]?")
_SPELLING = str.maketrans(
    dict.fromkeys(range(32))
    | {0x02: "\xad", 0xFFFE: "\xad", 0x1E: "-"}  # 0x1E is Word's non-breaking hyphen.
    | {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
)
# Older TeX fonts draw an accent and its letter as two characters, and put a dotless i under the accent.
_ACCENTS = {"\xb4": "\u0301", "`": "\u0300", "\u02c6": "\u0302", "\u02dc": "\u0303", "\xa8": "\u0308"}
_LOOSE_ACCENT = re.compile(rf"([{''.join(_ACCENTS)}]) ?([aeiouynAEIOUYN\u0131])|\xb8 ?([cC])|([cC]) ?\xb8")
_TAB = 1.5
"""The gap, in type sizes, that parts two cells or columns."""


def read_lines(page: pdfium.PdfPage, to_units: Matrix) -> list[Line]:
    """Return the lines of a page, as displayed. `to_units` maps the page's own coordinates there."""
    layer = page.get_textpage()
    try:
        return [_line(words, turns, to_units) for words, turns in _runs(layer, page.get_rotation() // 90)]
    finally:
        layer.close()


def _characters(layer: pdfium.PdfTextPage) -> str:
    """Return one character for each of PDFium's indices."""
    count = layer.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = raw.FPDFText_GetText(layer, 0, count, buffer) - 1
    if written == count:
        return "".join(map(chr, buffer[:count]))
    return "".join(chr(min(raw.FPDFText_GetUnicode(layer.raw, index), 0x10FFFF)) for index in range(count))


def _runs(layer: pdfium.PdfTextPage, rotation: int) -> list[tuple[list[tuple[str, Rect]], int]]:
    """Return the runs of words that follow each other, each with the turns that would make it upright."""
    handle, box_of = layer.raw, raw.FPDFText_GetLooseCharBox
    first, last, matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    runs: list[tuple[list[tuple[str, Rect]], int]] = []
    previous, direction = None, 0
    for word in _WORD.finditer(_characters(layer)):
        box_of(handle, word.start(), first)
        box_of(handle, word.end() - 1, last)
        box = Rect(
            min(first.left, last.left),
            min(first.bottom, last.bottom),
            max(first.right, last.right),
            max(first.top, last.top),
        )
        if not (box.x0 < box.x1 and box.y0 < box.y1):
            continue
        if previous is None or not _follows(previous, box, direction):
            raw.FPDFText_GetMatrix(handle, word.start(), matrix)
            direction = (0 if matrix.a > 0 else 2) if abs(matrix.a) >= abs(matrix.b) else (3 if matrix.b > 0 else 1)
            runs.append(([], (direction + rotation) % 4))
        runs[-1][0].append((word.group(), box))
        previous = box
    return runs


def _follows(before: Rect, box: Rect, direction: int) -> bool:
    if direction % 2:
        size, shared = min(before.width, box.width), -before.x_gap(box)
        gap = box.y0 - before.y1 if direction == 3 else before.y0 - box.y1
    else:
        size, shared = min(before.height, box.height), -before.y_gap(box)
        gap = before.x0 - box.x1 if direction else box.x0 - before.x1
    return shared > 0.3 * size and -2 * size < gap < _TAB * size


def _line(words: list[tuple[str, Rect]], turns: int, to_units: Matrix) -> Line:
    x0, y0, x1, y1 = zip(*(box for _, box in words), strict=True)
    whole = bounds(box for _, box in words).mapped(to_units)
    # Mathematical fonts claim several lines' height, so the typical word sets the line's thickness.
    typical = Rect(median(x0), median(y0), median(x1), median(y1)).mapped(to_units)
    box = whole._replace(x0=typical.x0, x1=typical.x1) if turns % 2 else whole._replace(y0=typical.y0, y1=typical.y1)
    text = " ".join(word for word, _ in words).translate(_SPELLING)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(_accented, text))
    return Line(box, text, max(0.1, box.width if turns % 2 else box.height), turns)


def _accented(match: re.Match[str]) -> str:
    if match[1]:
        return match[2].replace("\u0131", "i") + _ACCENTS[match[1]]
    return (match[3] or match[4]) + "\u0327"

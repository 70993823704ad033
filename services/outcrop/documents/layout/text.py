"""Group lines of text into paragraphs and captions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from outcrop.documents.captions import is_table_caption, parse_label
from outcrop.documents.layout.rect import Rect, bounds

# The last line of an entry in a list of figures: dots that lead to a page number.
_LEADER = re.compile(r"(?:[.·_] ?){5,}\s*\S{0,6}$")
_SMALLEST_PROSE = 7.5


@dataclass(eq=False)
class Line:
    """Words that follow each other on one baseline."""

    box: Rect
    text: str
    size: float
    """The height of the type."""
    turns: int = 0
    """The quarter turns, anticlockwise, that would make it upright."""
    reader: Callable[[Rect], str] | None = None
    """Set on a scan while the line is unread: OCR is slow, and most lines are never needed."""

    def read(self) -> str:
        if self.reader:
            self.text, self.reader = self.reader(self.box), None
        return self.text

    @property
    def length(self) -> float:
        """The width in multiples of the size, which is about half the number of letters."""
        return self.box.width / self.size


@dataclass(eq=False)
class Block:
    """A paragraph, a caption, or a lone line."""

    lines: list[Line]
    label: str = ""
    """Set if the block is a figure's caption."""
    of_table: bool = False
    """The block is a table's caption."""

    @cached_property
    def box(self) -> Rect:
        return bounds(line.box for line in self.lines)

    @property
    def text(self) -> str:
        # A soft hyphen marks a word that the typesetter broke.
        return " ".join(line.read() for line in self.lines).replace("\xad ", "").replace("\xad", "-").strip()

    @property
    def has_title(self) -> bool:
        """Whether the caption says more than its label."""
        return len(self.lines) > 1 or len(self.lines[0].text) > len(self.label) + 3

    @cached_property
    def is_prose(self) -> bool:
        """Whether this is running text, which no figure reaches across."""
        longest = max(self.lines, key=lambda line: line.length)
        if self.label or self.of_table or longest.size < _SMALLEST_PROSE or longest.turns:
            return False
        # The numbers along an axis make a long line too.
        if 2 * sum(map(str.isalpha, longest.text)) < len(longest.text):
            return False
        return longest.length >= 30 or sum(line.length >= 13 for line in self.lines) >= 2


def find_blocks(lines: list[Line]) -> list[Block]:
    """Group the lines of an upright page, and mark the captions."""
    blocks = [Block([line]) for line in lines if line.turns]
    growing: list[Block] = []
    for line in sorted(_join_labels([line for line in lines if not line.turns]), key=lambda line: line.box.y0):
        growing = [block for block in growing if line.box.y0 - block.lines[-1].box.y1 < 2 * block.lines[-1].size]
        above = next((block for block in reversed(growing) if _continues(block, line)), None)
        label, of_table = parse_label(line.text), is_table_caption(line.text)
        if above and (not (label or of_table) or _is_mid_sentence(above, line)):
            above.lines.append(line)
        else:
            blocks.append(Block([line], label, of_table))
            growing.append(blocks[-1])
    for block in blocks:
        if block.label and any(_LEADER.search(line.text) for line in block.lines):
            block.label = ""
    return blocks


def whole_caption(caption: Block, blocks: list[Block]) -> str:
    """Return a caption's text. A title block keeps the title in other cells than the label, so look there."""
    if caption.has_title:
        return caption.text
    size = caption.lines[0].size

    def prominence(block: Block) -> float:
        return block.lines[0].size / (block.box.gap(caption.box) + 8 * size)

    near = [
        block
        for block in blocks
        if not (block.label or block.of_table or block.lines[0].turns)
        and block.box.x_gap(caption.box) < 25 * size
        and block.box.y_gap(caption.box) < 6 * size
        and len(block.lines) <= 4
        and max(line.length for line in block.lines) > 4
    ]
    titles = [block for block in sorted(near, key=prominence, reverse=True)[:6] if _is_title(block.text)][:3]
    titles = [block for block in titles if prominence(block) > 0.5 * prominence(titles[0])]
    return " ".join([caption.text, *(block.text for block in sorted(titles, key=lambda block: block.box.y0))])


def _is_title(text: str) -> bool:
    """Reject a title block's other fields, such as "Scale: 1:5,000"."""
    return ":" not in text[:14] and sum(map(str.isalpha, text)) > max(7, 0.6 * len(text))


def _pitch(upper: Line, lower: Line) -> float:
    return (lower.box.y0 + lower.box.y1 - upper.box.y0 - upper.box.y1) / 2


def _continues(block: Block, line: Line) -> bool:
    last = block.lines[-1]
    size = max(last.size, line.size)
    pitch = _pitch(last, line)
    if last.box.x_gap(line.box) > -0.5 * min(last.box.width, line.box.width) or pitch < 0.5 * size:
        return False
    if min(last.size, line.size) < 0.7 * size:
        return False
    if len(block.lines) > 1 and pitch > _pitch(block.lines[-2], last) + 0.35 * size:
        return False
    if block.label and not block.has_title:
        return pitch < 2 * size
    # Text wraps only where a line is full, so a line that is much longer than the last starts afresh.
    if line.box.width > last.box.width + 8 * size and not (block.label and pitch < 1.3 * size):
        return False
    if pitch < 1.5 * size:
        return True
    # Theses and reports are double-spaced.
    ended = len(block.lines) == 1 and last.text.endswith(".") and bool(block.label)
    return pitch < 2.4 * size and last.length > 25 and not ended


def _is_mid_sentence(block: Block, line: Line) -> bool:
    """Tell whether `line` starts with a label only because a sentence wrapped there."""
    last = block.lines[-1]
    wrapped = last.length > 13 and last.box.x1 > line.box.x1 - 4 * last.size and abs(last.size / line.size - 1) < 0.08
    ending = last.read().rpartition(" ")[2] if wrapped else ""
    unfinished = ending.endswith((",", ";", "(")) or (ending.isalpha() and ending.islower())
    return unfinished and (not block.label or len(ending) <= 4)


def _join_labels(lines: list[Line]) -> list[Line]:
    """Rejoin a label with its number or its title, where a tab or a title block's cell has parted them."""
    lines = list(lines)
    for line in [line for line in lines if 2 < len(line.text) < 20 and line.text[0].isupper()]:
        if parse_label(line.text + " 1") == line.text + " 1" and not parse_label(line.text):
            numbers = [
                other
                for other in lines
                if other.box.gap(line.box) < 3 * line.size
                and other.box.y1 > line.box.y0
                and other.box.x1 > line.box.x0
                and other is not line
                and parse_label(f"{line.text} {other.read()}").endswith(other.text or "?")
            ]
            if numbers and line in lines:
                line = _join(lines, line, min(numbers, key=lambda other: other.box.gap(line.box)))
        label = parse_label(line.text)
        if label and len(line.text) <= len(label) + 2 and line in lines:
            titles = [
                other
                for other in lines
                if 0 < other.box.x0 - line.box.x1 < 7 * line.size
                and other.box.y_gap(line.box) < -0.6 * line.size
                and other.length > 3
                and not parse_label(other.read())
            ]
            if titles:
                _join(lines, line, min(titles, key=lambda other: other.box.x0))
    return lines


def _join(lines: list[Line], first: Line, second: Line) -> Line:
    lines.remove(first)
    lines.remove(second)
    lines.append(Line(first.box | second.box, f"{first.text} {second.read()}", max(first.size, second.size)))
    return lines[-1]

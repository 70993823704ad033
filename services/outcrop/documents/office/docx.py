"""The pictures of a Word document, each with the caption that belongs to it. Headers and footers are not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from outcrop.documents.captions import is_table_caption, parse_label
from outcrop.documents.office.drawing import Shape, find_shapes, is_diagram, text_of
from outcrop.documents.office.package import Link, Package

_BETWEEN = re.compile(r"(\(?[a-z]\)|[a-z]\.?$|(source|fonte|fuente|quelle|notes?|nota)s?\s*:)", re.I)
"""What may stand between a picture and its caption: the letters of panels, and credits."""
_MAX_GAP = 40
"""Paragraphs. People push a caption below a floating picture by pressing Enter."""


@dataclass
class _Paragraph:
    text: str
    is_caption: bool
    shapes: list[Shape]
    boxed_captions: list[str]
    """Word puts the caption of a floating picture into a text box."""


def find_in_document(package: Package, part: str, root: Element) -> list[Shape]:
    """The pictures, and what Word draws itself, in reading order."""
    styles = _caption_styles(package, part)
    paragraphs = list(_paragraphs(root, package.links(part), styles))
    _assign_captions(paragraphs)
    shapes = [shape for paragraph in paragraphs for shape in paragraph.shapes]
    for shape in shapes:
        shape.caption = shape.caption or shape.alt
    return shapes


def _caption_styles(package: Package, part: str) -> set[str]:
    """A style's id is in the author's language, but the name of a built-in one is always English."""
    ids = {"Caption"}
    if name := package.linked(part, "styles"):
        for style in package.xml(name).iter("style"):
            if any("caption" in title.get("val", "").lower() for title in style.iterfind("name")):
                ids.add(style.get("styleId", ""))
    return ids


def _paragraphs(parent: Element, links: dict[str, Link], styles: set[str]) -> Iterator[_Paragraph]:
    for child in parent:
        if child.tag == "p":
            yield from _paragraph(child, links, styles)
        elif child.tag == "tbl":
            for cell in _cells(child):
                yield from _paragraphs(cell, links, styles)
        elif child.tag not in ("del", "moveFrom"):
            yield from _paragraphs(child, links, styles)


def _cells(table: Element) -> list[Element]:
    """By rows, but by columns where pictures stand side by side, so that each meets the caption in its column."""
    rows = [row.findall("tc") + row.findall("sdt/*/tc") for row in table.findall("tr") + table.findall("sdt/*/tr")]
    side_by_side = any(sum(_has_picture(cell) for cell in row) > 1 for row in rows)
    if side_by_side and len({len(row) for row in rows}) == 1:
        return [cell for column in zip(*rows, strict=True) for cell in column]
    return [cell for row in rows for cell in row]


def _has_picture(element: Element) -> bool:
    return any(inner.tag in ("blip", "imagedata") for inner in element.iter())


def _paragraph(element: Element, links: dict[str, Link], styles: set[str]) -> Iterator[_Paragraph]:
    text, style = text_of(element), element.find("pPr/pStyle")
    styled = style is not None and style.get("val") in styles and bool(text) and not is_table_caption(text)
    # An entry in the list of figures reads like a caption, and links to one.
    listed = any(link.get("anchor", "").startswith("_Toc") for link in element.iterfind("hyperlink"))
    shapes = list(find_shapes(element, links))
    kept = [shape for shape in shapes if shape.image or shape.native]
    if is_diagram(shapes):
        kept.append(Shape(element, shapes[0].place, native="a drawing made of shapes"))
    paragraph = _Paragraph(text, not listed and (styled or bool(parse_label(text))), kept, [])
    nested: list[_Paragraph] = []
    for shape in shapes:
        content = shape.element.find("*/txbxContent")
        boxed = [] if content is None else list(_paragraphs(content, links, styles))
        if any(inner.shapes for inner in boxed):
            _assign_captions(boxed)
            nested += [_Paragraph("", False, inner.shapes, []) for inner in boxed]
        elif boxed and any(inner.is_caption for inner in boxed):
            paragraph.boxed_captions.append(" ".join(inner.text for inner in boxed if inner.text))
        elif len(kept) == 1:
            kept[0].notes += [inner.text for inner in boxed if inner.text]
    yield paragraph
    yield from nested


def _assign_captions(paragraphs: list[_Paragraph]) -> None:
    sides: list[tuple[_Paragraph, int | None, int | None]] = []
    for index, paragraph in enumerate(paragraphs):
        own = paragraph.boxed_captions or ([paragraph.text] if paragraph.is_caption else [])
        if paragraph.shapes and own:
            for position, shape in enumerate(paragraph.shapes):
                shape.caption = shape.caption or own[position * len(own) // len(paragraph.shapes)]
        elif any(not shape.caption for shape in paragraph.shapes):
            sides.append((paragraph, _nearest_caption(paragraphs, index, -1), _nearest_caption(paragraphs, index, 1)))
    # Between two captions a picture is ambiguous. The pictures that are not show the document's habit.
    habit_above = sum((above is not None) - (below is not None) for _, above, below in sides) > 0
    taken = {above if habit_above else below for _, above, below in sides}
    for paragraph, above, below in sides:
        usual, other = (above, below) if habit_above else (below, above)
        chosen = usual if usual is not None else other if other not in taken else None
        if chosen is not None:
            source = paragraphs[chosen]
            for shape in paragraph.shapes:
                shape.caption = shape.caption or (source.text if source.is_caption else source.boxed_captions[0])


def _nearest_caption(paragraphs: list[_Paragraph], start: int, step: int) -> int | None:
    """The caption in one direction, past empty paragraphs and other panels, but not past the body's text."""
    for index in range(start + step, start + step * _MAX_GAP, step):
        if not 0 <= index < len(paragraphs):
            break
        paragraph = paragraphs[index]
        if paragraph.is_caption or paragraph.boxed_captions:
            return None if paragraph.shapes else index
        if paragraph.text and not (len(paragraph.text) < 150 and _BETWEEN.match(paragraph.text)):
            break
    return None

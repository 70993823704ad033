"""The pictures of a presentation, each with its slide, box and words. Those of layouts and masters are not read."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from math import hypot
from xml.etree.ElementTree import Element

import numpy as np

from outcrop.documents import limits
from outcrop.documents.captions import parse_label
from outcrop.documents.figure import Box, Skipped
from outcrop.documents.office.drawing import (
    EMU_PER_POINT,
    Shape,
    find_shapes,
    find_vml_shapes,
    is_diagram,
    number,
    text_of,
)
from outcrop.documents.office.package import Package
from outcrop.errors import UnreadableFile
from outcrop.sandbox import heartbeat

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("ftr", "hdr", "dt", "sldNum")
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
_MAX_CAPTION_GAP = 0.06
"""Of the slide, between a picture and the text box that is its caption."""

Text = tuple[str, Box]


def find_in_presentation(package: Package, part: str, root: Element) -> Iterator[Shape | Skipped]:
    """The pictures, and what PowerPoint draws itself, slide by slide. A damaged slide is reported."""
    links, slides = package.links(part), root.findall("sldIdLst/sldId")
    limits.check(len(slides), limits.MAX_PAGES, "slides")
    extent = {} if (element := root.find("sldSz")) is None else element.attrib
    size = (number(extent.get("cx")) / EMU_PER_POINT or 720, number(extent.get("cy")) / EMU_PER_POINT or 540)
    placeholders = cache(partial(_placeholders, package))
    for page, slide in enumerate(slides, 1):
        heartbeat()
        link = links.get(slide.get("r:id", ""))
        try:
            shapes = _read_slide(package, link.target if link else "(unnamed)", size, placeholders)
        except UnreadableFile as error:
            yield Skipped(f"slide {page} cannot be read: {error}")
            continue
        for shape in shapes:
            shape.page = page
            yield shape


def _placeholders(package: Package, layout: str | None) -> dict[str, Element]:
    """Where a layout, or else its master, puts each placeholder: by index, and by type."""
    places: dict[str, Element] = {}
    for name in filter(None, (layout and package.linked(layout, "slideMaster"), layout)):
        for shape in package.xml(name).iter("sp"):
            if (holder := _placeholder(shape)) is not None:
                kind, xfrm = holder.get("type", "body"), shape.find("spPr/xfrm")
                if (xfrm := places.get(kind) if xfrm is None else xfrm) is not None:
                    places[kind] = places[holder.get("idx", "0")] = xfrm
    return places


def _placeholder(element: Element) -> Element | None:
    return element.find("*/nvPr/ph")


def _role(shape: Shape) -> str:
    return "" if (holder := _placeholder(shape.element)) is None else holder.get("type", "body")


def _read_slide(
    package: Package, name: str, size: tuple[float, float], placeholders: Callable[[str | None], dict[str, Element]]
) -> list[Shape]:
    def inherit(element: Element) -> Element | None:
        if (holder := _placeholder(element)) is None:
            return None
        places = placeholders(package.linked(name, "slideLayout"))
        return places.get(holder.get("idx", "0"), places.get(holder.get("type", "body")))

    shapes = list(find_shapes(package.xml(name), package.links(name), inherit))
    for shape in shapes:
        if shape.element.tag == "bg":
            shape.place = np.diag([*size, 1.0])
        if not shape.image and (ole := shape.element.find(".//oleObj")) is not None:
            _find_preview(package, name, shape, ole.get("spid", ""))
        shape.box = _box(shape, size)
    # What lies beside the slide is not shown.
    shapes = [shape for shape in shapes if shape.box or not min(shape.size)]
    pictures = [shape for shape in shapes if shape.image]
    _caption(pictures, [shape for shape in shapes if shape.element.tag == "sp" and _role(shape) not in _FURNITURE])
    found = pictures + [shape for shape in shapes if shape.native]
    if is_diagram([shape for shape in shapes if not _role(shape) or shape.image]):
        found.append(Shape(shapes[0].element, shapes[0].place, native="a drawing made of shapes"))
    return found


def _find_preview(package: Package, slide: str, shape: Shape, shape_id: str) -> None:
    """PowerPoint 2007 keeps the picture of an embedded object in a part of its own."""
    shape.native = "an embedded object"
    if name := package.linked(slide, "vmlDrawing"):
        for preview in find_vml_shapes(package.xml(name), package.links(name)):
            if preview.image and shape_id in (preview.name, preview.element.get("spid")):
                shape.image, shape.crop, shape.native = preview.image, preview.crop, ""


def _box(shape: Shape, size: tuple[float, float]) -> Box | None:
    corners = np.clip((shape.place @ _CORNERS)[:2].T / size, 0, 1)
    x0, y0, x1, y1 = map(float, (*corners.min(axis=0), *corners.max(axis=0)))
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def _caption(pictures: list[Shape], shapes: list[Shape]) -> None:
    """A numbered caption stands alone. Without one, the slide's title, the words beneath and the alt text all count."""
    title = next((text for shape in shapes if _role(shape) in _TITLES and (text := text_of(shape.element))), "")
    others = (shape for shape in shapes if _role(shape) not in _TITLES)
    texts = [(text, shape.box) for shape in others if shape.box and (text := text_of(shape.element))]
    numbered = [text for text in texts if parse_label(text[0])]
    plain = [text for text in texts if text not in numbered]
    if not title:
        top = [(box[1], text) for text, box in plain if box[3] < 0.25 and len(text) < 150]
        title = min(top)[1] if top else ""
    boxes = [picture.box for picture in pictures if picture.box]
    for picture in pictures:
        beneath = ""
        if box := picture.box:
            picture.notes = [text for text, other in plain if _is_inside(other, box) and text != title]
            if own := _numbered_caption(box, boxes, numbered):
                picture.caption = own
                continue
            beneath = next((text for text, other in plain if _is_beneath(other, box) and len(text) < 300), "")
        words = [picture.alt] if parse_label(picture.alt) else [title, beneath, picture.alt]
        picture.caption = " \N{EM DASH} ".join(dict.fromkeys(filter(None, words)))


def _numbered_caption(box: Box, pictures: list[Box], captions: list[Text]) -> str:
    """The nearest caption, if it touches this picture or no other picture is nearer to it."""
    if not captions:
        return ""
    # Of two that are as near, the one below wins.
    text, place = min(captions, key=lambda caption: _gap(box, caption[1]) + 0.02 * (caption[1][1] < box[1]))
    nearest = min(_gap(picture, place) for picture in pictures)
    return text if _gap(box, place) <= nearest + _MAX_CAPTION_GAP else ""


def _gap(a: Box, b: Box) -> float:
    return hypot(max(0, a[0] - b[2], b[0] - a[2]), max(0, a[1] - b[3], b[1] - a[3]))


def _is_inside(inner: Box, outer: Box) -> bool:
    return all(outer[i] - 0.01 <= inner[i] and inner[i + 2] <= outer[i + 2] + 0.01 for i in (0, 1))


def _is_beneath(text: Box, picture: Box) -> bool:
    centred = picture[0] < (text[0] + text[2]) / 2 < picture[2]
    return centred and -0.02 < text[1] - picture[3] < _MAX_CAPTION_GAP and text[3] - text[1] < 0.2

"""What Word and PowerPoint share: shapes, groups and pictures, in DrawingML and in the older VML."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import cos, radians, sin
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from outcrop.documents.figure import Box
from outcrop.documents.office.package import Link

Matrix = NDArray[np.float64]
"""An affine map, 3 x 3."""

EMU_PER_POINT = 12_700
_GROUPS = ("grpSp", "wgp", "wpc", "lockedCanvas")
_SHAPES = ("pic", "sp", "wsp", "cxnSp", "graphicFrame", "bg")
_VML_SHAPES = ("shape", "rect", "roundrect", "oval", "image", "line", "polyline", "curve", "arc")
_NOT_SHOWN = ("del", "moveFrom")
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75, "pc": 12}
_NATIVE = {"chart": "a chart", "relIds": "a SmartArt graphic"}
_EQUATION = re.compile(r"equation|mathtype|opendocument\.math", re.I)
_USELESS_ALT = re.compile(
    r"automatically generated|AI-generated|gerad[ao] automaticamente|gerado por IA|generad[ao] autom|generado por IA"
    r"|générée automatiquement|généré par l.IA|automatisch generierte|KI-generierte"
    r"|^\S*\.(png|jpe?g|tiff?|gif|bmp|[ew]mf)$|^([a-z]:\\|\\\\|https?://|cid:)",
    re.I,
)


@dataclass
class Shape:
    """Anything placed on a page or a slide."""

    element: Element
    place: Matrix
    """From the unit square to the page, in points."""
    name: str = ""
    alt: str = ""
    decorative: bool = False
    image: Link | None = None
    crop: Box = (0, 0, 0, 0)
    """The fractions cut from the left, top, right and bottom."""
    equation: bool = False
    native: str = ""
    """What Office itself draws from data, such as "a chart"."""
    # What the format's reader adds:
    page: int | None = None
    box: Box | None = None
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    """Text that is laid over a picture."""

    @property
    def size(self) -> tuple[float, float]:
        """Width and height in points, before rotation. Zero where the file does not say."""
        width, height = np.hypot(*self.place[:2, :2])
        return float(width), float(height)


Inherit = Callable[[Element], Element | None]
"""Finds the `xfrm` of a shape that has none of its own."""


def find_shapes(parent: Element, links: dict[str, Link], inherit: Inherit = lambda _: None) -> Iterator[Shape]:
    """The visible shapes beneath `parent`, in order, with groups opened. A text box's content is not entered."""

    def walk(element: Element, outer: Matrix) -> Iterator[Shape]:
        for child in element:
            if child.tag in _NOT_SHOWN or (child.tag in (*_GROUPS, *_SHAPES) and _is_on(_names(child), "hidden")):
                continue
            if child.tag in _GROUPS:
                yield from walk(child, outer @ _group_space(child.find("grpSpPr/xfrm")))
            elif child.tag in _SHAPES:
                xfrm = _first(child, "spPr/xfrm", "xfrm")
                yield _shape(child, outer @ _placement(inherit(child) if xfrm is None else xfrm), links)
            elif child.tag in ("inline", "anchor"):
                yield from _framed(child, list(walk(child, outer)))
            elif child.tag in ("pict", "object"):
                equation = any(_EQUATION.search(ole.get("ProgID", "")) for ole in child.iter("OLEObject"))
                for shape in (*find_vml_shapes(child, links), *walk(child, outer)):
                    shape.equation = equation
                    yield shape
            elif child.tag != "txbxContent":
                yield from walk(child, outer)

    return walk(parent, np.diag([1 / EMU_PER_POINT, 1 / EMU_PER_POINT, 1]))


def find_vml_shapes(parent: Element, links: dict[str, Link], outer: Matrix | None = None) -> Iterator[Shape]:
    for child in parent:
        style = dict(re.findall(r"([\w-]+)\s*:\s*([^;]+)", child.get("style", "")))
        if child.tag not in ("group", *_VML_SHAPES) or style.get("visibility") == "hidden":
            continue
        turn, flip = style.get("rotation", ""), style.get("flip", "")
        box = [_vml_length(style.get(key, "")) for key in ("left", "top", "width", "height")]
        place = _matrix(box, _vml_fraction(turn.removesuffix("d")), "x" in flip, "y" in flip)
        place = place if outer is None else outer @ place
        if child.tag == "group":
            across, _, down = child.get("coordsize", "1000,1000").partition(",")
            inner = np.diag([1 / (number(across) or 1), 1 / (number(down) or 1), 1])
            yield from find_vml_shapes(child, links, place @ inner)
            continue
        shape = Shape(child, place, child.get("id", ""), _alt(child.get("alt", "")))
        if (data := child.find("imagedata")) is not None:
            shape.image = links.get(data.get("r:id") or data.get("relid") or data.get("r:href", ""))
            left, top, right, bottom = (
                _vml_fraction(data.get(f"crop{s}", "")) for s in ("left", "top", "right", "bottom")
            )
            shape.crop = left, top, right, bottom
        yield shape


def is_diagram(shapes: list[Shape]) -> bool:
    """Whether these are the lines and outlines of a drawing, not text boxes or marks on a picture."""
    if any(shape.image and not shape.equation and min(shape.size) > 100 for shape in shapes):
        return False
    drawn = (s for s in shapes if not s.image and not s.native and s.element.tag not in ("graphicFrame", "bg"))
    return sum(1 for shape in drawn if shape.element.find(".//t") is None) >= 5


def text_of(element: Element) -> str:
    """The visible text of a paragraph or a shape, on one line, without that of any drawing inside it."""

    def pieces(parent: Element) -> Iterator[str]:
        for child in parent:
            if child.tag == "t":
                yield child.text or ""
            elif child.tag == "noBreakHyphen":
                yield "-"
            elif child.tag not in (*_NOT_SHOWN, "drawing", "pict", "object", "pPr", "rPr"):
                yield from pieces(child)
                if child.tag in ("p", "br", "tab", "cr"):
                    yield " "

    return " ".join("".join(pieces(element)).split())


def number(text: str | None) -> float:
    """Zero for whatever is not a finite number: one bad attribute must not lose a document."""
    return float(text) if text and re.fullmatch(r"\s*[+-]?(\d{1,15}\.?\d*|\.\d+)\s*", text) else 0.0


def _shape(element: Element, place: Matrix, links: dict[str, Link]) -> Shape:
    shape = Shape(element, place)
    _describe(shape, _names(element))
    fill = _first(element, "blipFill", "spPr/blipFill", "bgPr/blipFill", "AlternateContent/blipFill")
    if element.tag == "graphicFrame":
        shape.native = _native(element)
        if (ole := element.find(".//oleObj")) is not None:
            shape.equation = bool(_EQUATION.search(ole.get("progId", "")))
            fill = ole.find("pic/blipFill")
    # A tiled fill is a texture.
    if fill is not None and fill.find("tile") is None and (blip := fill.find("blip")) is not None:
        shape.image = links.get(blip.get("r:embed") or blip.get("r:link", ""), Link("image", "(unnamed)", False))
        if (crop := fill.find("srcRect")) is not None:
            left, top, right, bottom = (_percentage(crop.get(side, "")) for side in "ltrb")
            shape.crop = left, top, right, bottom
    return shape


def _framed(frame: Element, shapes: list[Shape]) -> Iterator[Shape]:
    """In Word, a frame around a drawing holds its size and its description."""
    names = frame.find("docPr")
    if _is_on(names, "hidden"):
        return
    if not shapes and (native := _native(frame)):
        shapes = [Shape(frame, np.zeros((3, 3)), native=native)]
    for shape in shapes:
        _describe(shape, names)
        if len(shapes) == 1 and not min(shape.size) and (extent := frame.find("extent")) is not None:
            shape.place = np.diag([*(number(extent.get(key)) / EMU_PER_POINT for key in ("cx", "cy")), 1])
        yield shape


def _native(element: Element) -> str:
    return next((_NATIVE[data.tag] for data in element.iterfind(".//graphicData/*") if data.tag in _NATIVE), "")


def _names(element: Element) -> Element | None:
    return _first(element, "cNvPr", *(f"{child.tag}/cNvPr" for child in element if child.tag.startswith("nv")))


def _describe(shape: Shape, names: Element | None) -> None:
    if names is not None:
        shape.name = shape.name or names.get("name", "")
        shape.alt = shape.alt or _alt(names.get("descr", "")) or _alt(names.get("title", ""))
        shape.decorative |= _is_on(names.find(".//decorative"), "val")


def _alt(text: str) -> str:
    """Alt text that a person wrote. Office fills the field with file names and guesses of its own."""
    text = " ".join(text.split())
    return "" if _USELESS_ALT.search(text) else text


def _first(element: Element, *paths: str) -> Element | None:
    return next((found for path in paths if (found := element.find(path)) is not None), None)


def _is_on(element: Element | None, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")


def _rectangle(xfrm: Element, offset: str, extent: str) -> list[float]:
    fields = ((offset, "x"), (offset, "y"), (extent, "cx"), (extent, "cy"))
    return [0.0 if (child := xfrm.find(tag)) is None else number(child.get(key)) for tag, key in fields]


def _placement(xfrm: Element | None) -> Matrix:
    if xfrm is None:
        return np.diag([0.0, 0.0, 1.0])
    degrees = number(xfrm.get("rot")) / 60_000
    return _matrix(_rectangle(xfrm, "off", "ext"), degrees, _is_on(xfrm, "flipH"), _is_on(xfrm, "flipV"))


def _group_space(xfrm: Element | None) -> Matrix:
    """From the coordinates of a group's members to those of the group."""
    if xfrm is None or not all((inner := _rectangle(xfrm, "chOff", "chExt"))[2:]):
        return np.eye(3)
    x, y, width, height = inner
    return _placement(xfrm) @ np.array([[1 / width, 0, -x / width], [0, 1 / height, -y / height], [0, 0, 1]])


def _matrix(rectangle: list[float], degrees: float, flip_x: bool, flip_y: bool) -> Matrix:
    """A shape is mirrored, then turned clockwise, both about its centre."""
    x, y, width, height = rectangle
    across, down = -width if flip_x else width, -height if flip_y else height
    c, s = cos(radians(degrees)), sin(radians(degrees))
    centred = np.array([[across, 0, -across / 2], [0, down, -down / 2], [0, 0, 1]])
    return np.array([[c, -s, x + width / 2], [s, c, y + height / 2], [0, 0, 1]]) @ centred


def _percentage(text: str) -> float:
    return number(text[:-1]) / 100 if text.endswith("%") else number(text) / 100_000


def _vml_fraction(text: str) -> float:
    return number(text[:-1]) / 65_536 if text.endswith("f") else number(text)


def _vml_length(text: str) -> float:
    """In points, or without a unit in the coordinates of the enclosing group."""
    text = text.strip()
    return number(text[:-2]) * _POINTS[text[-2:]] if text[-2:] in _POINTS else number(text)

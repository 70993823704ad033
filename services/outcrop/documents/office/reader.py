"""From an Office file to its figures: which pictures count, and what is said of the rest."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from outcrop.documents.captions import parse_label
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.inner_text import add_inner_text
from outcrop.documents.office.docx import find_in_document
from outcrop.documents.office.drawing import Shape
from outcrop.documents.office.package import Link, Package
from outcrop.documents.office.picture import is_metafile, show
from outcrop.documents.office.pptx import find_in_presentation
from outcrop.errors import Cause, UnreadableFile
from outcrop.images.resize import Pixels
from outcrop.sandbox import heartbeat

# Sizes as displayed, in points.
_ICON_SIDE = 54
_RULE_THICKNESS = 20
_EQUATION_HEIGHT = 72
_LOGO_AREA = 200 * 150
_LOGO_REPEATS = 3
_MIN_PIXELS = 48
_EQUATION_MARKS = (b"MathType", b"Equation Native", "Cambria Math".encode("utf-16-le"))
_AS_PDF = "save the file as PDF to index it"


def read_office(path: Path, *, short_side: int | None, ocr: bool) -> Iterator[FoundFigure | Skipped]:
    """The figures of a DOCX or a PPTX, then one report for each kind of thing that was passed over."""
    with closing(Package(path)) as package:
        try:
            found = _find(package)
        except RecursionError:
            raise UnreadableFile(Cause.DAMAGED, "its XML is nested more deeply than Office writes it") from None
        yield from (item for item in found if isinstance(item, Skipped))
        shapes = [item for item in found if isinstance(item, Shape)]
        passed_over: dict[str, list[Shape]] = defaultdict(list)
        for shape in shapes:
            if shape.native:
                passed_over[f"{shape.native} is not rendered; {_AS_PDF}"].append(shape)
        for shape, link, ornament in _distinct_pictures(package, shapes):
            heartbeat()
            result = _read_picture(package, shape, link, ornament, short_side, ocr)
            if isinstance(result, str):
                passed_over[result].append(shape)
            elif result:
                yield result
        for reason, group in passed_over.items():
            yield Skipped(f"{_where(group)}: {reason}")


def _find(package: Package) -> list[Shape | Skipped]:
    main = package.linked("", "officeDocument")
    if main is None:
        if "[Content_Types].xml" in package and any(
            name in package for name in ("word/document.xml", "ppt/presentation.xml")
        ):
            raise UnreadableFile(Cause.DAMAGED, "the Office file does not name its main part")
        if "mimetype" in package:
            raise UnreadableFile(Cause.UNSUPPORTED, "it is an OpenDocument file or an e-book; save it as PDF")
        raise UnreadableFile(Cause.UNSUPPORTED, "it is a zip archive, not a DOCX or PPTX; unpack it and add its files")
    if main.startswith("xl/"):
        raise UnreadableFile(Cause.UNSUPPORTED, "it is an Excel workbook; save its charts as PDF")
    package.check_limits()
    root = package.xml(main)
    if root.tag == "document":
        return list(find_in_document(package, main, root))
    if root.tag == "presentation":
        return list(find_in_presentation(package, main, root))
    raise UnreadableFile(Cause.UNSUPPORTED, "it is an Office file, but not of Word or PowerPoint; save it as PDF")


def _distinct_pictures(package: Package, shapes: list[Shape]) -> Iterator[tuple[Shape, Link, bool]]:
    """Each picture, and whether it is an ornament. One that comes again with the same words is given once."""
    pictures = [(shape, shape.image, package.identity(shape.image.target)) for shape in shapes if shape.image]
    places: dict[object, set[int]] = defaultdict(set)
    for index, (shape, _, identity) in enumerate(pictures):
        places[identity, shape.crop].add(shape.page or index)
    slides = max((shape.page or 0 for shape in shapes), default=0)
    seen = set()
    for shape, link, identity in pictures:
        key = identity, shape.crop, shape.caption, shape.place[:2, :2].round().tobytes()
        if key not in seen:
            seen.add(key)
            yield shape, link, _is_ornament(shape, len(places[identity, shape.crop]), slides)


def _is_ornament(shape: Shape, repeats: int, slides: int) -> bool:
    """Icons, rules, logos and backdrops. Nothing with a numbered caption is one, unless it is tiny."""
    width, height = shape.size
    if width and height and max(width, height) < _ICON_SIDE / 2:
        return True
    if parse_label(shape.caption) or not (width and height):
        return False
    if shape.decorative or max(width, height) < _ICON_SIDE or min(width, height) < _RULE_THICKNESS:
        return True
    if width * height < _LOGO_AREA:
        stock_icon = shape.element.find(".//svgBlip") is not None and max(width, height) < 2 * _ICON_SIDE
        return repeats >= _LOGO_REPEATS or stock_icon or "logo" in f"{shape.name} {shape.alt}".lower()
    fills_slide = shape.box is not None and (shape.box[2] - shape.box[0]) * (shape.box[3] - shape.box[1]) > 0.95
    banner = max(width, height) > 6 * min(width, height)
    backdrop = (fills_slide or banner) and repeats >= max(_LOGO_REPEATS, slides / 2)
    return backdrop or (shape.element.tag == "bg" and repeats > 1)


def _read_picture(
    package: Package, shape: Shape, link: Link, ornament: bool, short_side: int | None, ocr: bool
) -> FoundFigure | str | None:
    """A figure, the reason to report for having none, or None for what no one would miss."""
    if shape.equation:
        return "an equation is not a figure"
    if ornament:
        metafile = link.target.lower().endswith((".emf", ".wmf"))
        return "a small or repeated EMF or WMF drawing is taken for a symbol or a logo" if metafile else None
    name = posixpath.basename(link.target)
    if link.external:
        return f"the picture {name} is linked, and not stored in the file"
    try:
        data = package.read(link.target)
        if is_metafile(data) and not parse_label(shape.caption) and _is_equation(shape, data):
            return "an EMF or WMF drawing is taken for an equation"
        figure = show(shape, data, short_side)
    except UnreadableFile as error:
        return f"the picture {name} cannot be read: {error}"
    if max(figure.full_size or figure.pixels.shape[:2]) < _MIN_PIXELS and not parse_label(shape.caption):
        return None
    figure.label, figure.caption = parse_label(shape.caption), shape.caption
    if ocr:
        add_inner_text(figure, partial(_pixels, shape, data))
    figure.text = " ".join(filter(None, [*shape.notes, figure.text]))
    return figure


def _pixels(shape: Shape, data: bytes, short_side: int) -> Pixels:
    return show(shape, data, short_side).pixels


def _is_equation(shape: Shape, data: bytes) -> bool:
    height = shape.size[1]
    marked = height < 3 * _EQUATION_HEIGHT and any(mark in data for mark in _EQUATION_MARKS)
    return marked or 0 < height < _EQUATION_HEIGHT


def _where(shapes: list[Shape]) -> str:
    if pages := sorted({shape.page for shape in shapes if shape.page}):
        return f"slide{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"
    labels = list(dict.fromkeys(parse_label(shape.caption) for shape in shapes))
    return ", ".join(labels) if all(labels) else f"in {len(shapes)} place{'s' * (len(shapes) > 1)}"

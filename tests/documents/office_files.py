"""Word and PowerPoint files for tests, with the markup that Office writes."""

import struct
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

_OFFICE = "http://schemas.openxmlformats.org"
_NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{_OFFICE}/wordprocessingml/2006/main",
        "wp": f"{_OFFICE}/drawingml/2006/wordprocessingDrawing",
        "a": f"{_OFFICE}/drawingml/2006/main",
        "c": f"{_OFFICE}/drawingml/2006/chart",
        "pic": f"{_OFFICE}/drawingml/2006/picture",
        "p": f"{_OFFICE}/presentationml/2006/main",
        "r": f"{_OFFICE}/officeDocument/2006/relationships",
        "mc": f"{_OFFICE}/markup-compatibility/2006",
        "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
    }.items()
)
EMU = 12_700
CHART = '<a:graphic><a:graphicData><c:chart r:id="chart"/></a:graphicData></a:graphic>'


def _links(*links):
    entries = (
        f'<Relationship Id="{key}" Type="{_OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if target.startswith("file:") else "/>")
        for key, kind, target in links
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{"".join(entries)}</Relationships>'


def _write(path, main, parts, media):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", _links(("main", "officeDocument", main)))
        for name, content in parts.items():
            archive.writestr(name, content)
        for name, content in media.items():
            if isinstance(content, bytes):
                archive.writestr(f"media/{name}", content)
    return path


def _media_links(media):
    """A picture's id is its name. Its content is bytes, the address of a linked file, or None if it is lost."""
    return [
        (name, "image", content if isinstance(content, str) else f"/media/{name}") for name, content in media.items()
    ]


def docx(path, body, media):
    style = '<w:style w:styleId="Legenda"><w:name w:val="caption"/></w:style>'
    parts = {
        "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>",
        "word/_rels/document.xml.rels": _links(("styles", "styles", "styles.xml"), *_media_links(media)),
        "word/styles.xml": f"<w:styles {_NAMESPACES}>{style}</w:styles>",
    }
    return _write(path, "word/document.xml", parts, media)


def pptx(path, slides, media, layout=""):
    """Slides of 800 x 600 points. Their parts are numbered backwards, as after reordering."""
    numbers = range(len(slides), 0, -1)
    ids = "".join(f'<p:sldId id="{256 + number}" r:id="s{number}"/>' for number in numbers)
    size = f'<p:sldSz cx="{800 * EMU}" cy="{600 * EMU}"/>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {_NAMESPACES}><p:sldIdLst>{ids}</p:sldIdLst>{size}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _links(*((f"s{n}", "slide", f"slides/slide{n}.xml") for n in numbers)),
        "ppt/layout.xml": f"<p:sldLayout {_NAMESPACES}><p:cSld><p:spTree>{layout}</p:spTree></p:cSld></p:sldLayout>",
    }
    for number, shapes in zip(numbers, slides, strict=True):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts[f"ppt/slides/slide{number}.xml"] = f"<p:sld {_NAMESPACES}>{tree}</p:sld>"
        links = _links(("layout", "slideLayout", "../layout.xml"), *_media_links(media))
        parts[f"ppt/slides/_rels/slide{number}.xml.rels"] = links
    return _write(path, "ppt/presentation.xml", parts, media)


def xfrm(box, attributes="", inner=None):
    """`box` is x, y, width and height in points."""

    def rectangle(offset, extent, box):
        x, y, width, height = (round(value * EMU) for value in box)
        return f'<a:{offset} x="{x}" y="{y}"/><a:{extent} cx="{width}" cy="{height}"/>'

    members = rectangle("chOff", "chExt", inner) if inner else ""
    return f"<a:xfrm {attributes}>{rectangle('off', 'ext', box)}{members}</a:xfrm>" if box else ""


def picture(name, box=(100, 100, 300, 200), alt="", turn="", crop="", holder="", p="p"):
    return (
        f'<{p}:pic><{p}:nvPicPr><{p}:cNvPr name="Picture" descr="{alt}"/><{p}:nvPr>{holder}</{p}:nvPr></{p}:nvPicPr>'
        f'<{p}:blipFill><a:blip r:embed="{name}"/><a:srcRect {crop}/></{p}:blipFill>'
        f"<{p}:spPr>{xfrm(box, turn)}</{p}:spPr></{p}:pic>"
    )


def text_box(text, box=None, holder=""):
    body = f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>" if text else ""
    return f"<p:sp><p:nvSpPr><p:cNvPr/><p:nvPr>{holder}</p:nvPr></p:nvSpPr><p:spPr>{xfrm(box)}</p:spPr>{body}</p:sp>"


def title(text):
    return text_box(text, holder='<p:ph type="title"/>')


def paragraph(*runs, style=""):
    content = "".join(f"<w:r>{run if run.startswith('<') else f'<w:t>{run}</w:t>'}</w:r>" for run in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def drawing(graphic, alt=""):
    return f'<w:drawing><wp:inline><wp:docPr name="Drawing" descr="{alt}"/>{graphic}</wp:inline></w:drawing>'


def inline(name, alt="", **options):
    return drawing(f"<a:graphic><a:graphicData>{picture(name, p='pic', **options)}</a:graphicData></a:graphic>", alt)


def floating_text(*paragraphs):
    box = f"<wps:wsp><wps:txbx><w:txbxContent>{''.join(paragraphs)}</w:txbxContent></wps:txbx></wps:wsp>"
    return drawing(f"<a:graphic><a:graphicData>{box}</a:graphicData></a:graphic>")


def table(*rows):
    return f"<w:tbl>{''.join('<w:tr>' + ''.join(f'<w:tc>{c}</w:tc>' for c in row) + '</w:tr>' for row in rows)}</w:tbl>"


def emf(pixels):
    """An EMF that wraps one bitmap, as pasting from many Windows programs gives. Its width must divide by 4."""
    height, width = pixels.shape[:2]
    bits = np.ascontiguousarray(pixels[::-1, :, ::-1]).tobytes()
    info = struct.pack("<IiiHHIIiiII", 40, width, height, 1, 24, 0, len(bits), 0, 0, 0, 0)
    bounds = (0, 0, width - 1, height - 1)
    fields = (*bounds, 0, 0, 0, 0, width, height, 80, 40, 120, len(bits), 0, 0xCC0020, width, height)
    records = struct.pack("<II18i", 81, 120 + len(bits), *fields) + info + bits + struct.pack("<5I", 14, 20, 0, 16, 20)
    frame = (0, 0, width * 25, height * 25)
    header = struct.pack("<II8i4s", 1, 88, *bounds, *frame, b" EMF")
    return (
        header
        + struct.pack("<IIIHHIII4i", 0x10000, 88 + len(records), 3, 1, 0, 0, 0, 0, 1000, 1000, 250, 250)
        + records
    )

from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from outcrop.documents import limits
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.office import package
from outcrop.documents.read import read_figures
from outcrop.errors import Cause, UnreadableFile
from tests.documents.office_files import (
    CHART,
    docx,
    drawing,
    emf,
    floating_text,
    inline,
    paragraph,
    picture,
    pptx,
    table,
    text_box,
    title,
    xfrm,
)
from tests.images.pictures import bicubic, difference, saved, scene

MEDIA = {name: saved(scene(seed=seed)) for seed, name in enumerate("abcd")}
SAMPLES = Path(__file__).parents[2].parent / "shared/data/office-and-scans"
A, B, C, D = (paragraph(inline(name)) for name in "abcd")
ONE, TWO, BODY = paragraph("Figure 1. Map"), paragraph("Figura 2 - Seção"), paragraph("Figure 1 shows the fault.")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


def read(path, **options):
    found = list(read_figures(path, ocr=False, **options))
    return [f for f in found if isinstance(f, FoundFigure)], [s.message for s in found if isinstance(s, Skipped)]


@pytest.mark.parametrize(
    ("body", "labels"),
    [
        ([A, ONE, B, TWO], ["Figure 1", "Figura 2"]),
        ([ONE, A, TWO, B], ["Figure 1", "Figura 2"]),
        ([ONE, A, paragraph("Fonte: o autor"), TWO, B], ["Figure 1", "Figura 2"]),
        ([A, BODY, B, paragraph("Table 1. Assays", style="Legenda")], ["", ""]),
        ([A, ONE, B, BODY, C, TWO], ["Figure 1", "", "Figura 2"]),
        ([A, paragraph("(a)"), B, paragraph("(b)"), paragraph(), ONE], ["Figure 1", "Figure 1"]),
        ([table([A, B], [ONE, TWO])], ["Figure 1", "Figura 2"]),
        ([table([A, B], [C, D]), ONE], ["Figure 1"] * 4),
        ([paragraph(inline("a"), "Figure 4", "<w:noBreakHyphen/>", "1: Log")], ["Figure 4-1"]),
        ([paragraph(floating_text(ONE), inline("a"), "Text flows around it.")], ["Figure 1"]),
        ([paragraph(floating_text(A, ONE)), B], ["Figure 1", ""]),
    ],
)
def test_each_picture_in_a_document_gets_its_own_caption(path, body, labels):
    figures, skipped = read(docx(path, body, MEDIA))
    assert [figure.label for figure in figures] == labels and not skipped
    assert all(figure.caption.startswith(figure.label) and figure.page is None for figure in figures)


def test_a_caption_without_a_number_and_alt_text(path):
    body = [
        A,
        paragraph("Outcrop at the river", style="Legenda"),
        BODY,
        paragraph(inline("b", alt="Core tray 7")),
        BODY,
    ]
    body += [
        paragraph(inline("c", alt="A map&#10;Description automatically generated"), inline("d", alt="C:\\x\\1.png"))
    ]
    assert [f.caption for f in read(docx(path, body, MEDIA))[0]] == ["Outcrop at the river", "Core tray 7", "", ""]


def test_fallback_copies_and_deleted_pictures_are_not_figures(path):
    old = '<w:pict><v:shape style="width:300pt;height:200pt"><v:imagedata r:id="b"/></v:shape></w:pict>'
    forms = f"<mc:Choice>{inline('a')}</mc:Choice><mc:Fallback>{old}</mc:Fallback>"
    both = f"<mc:AlternateContent>{forms}</mc:AlternateContent>"
    [figure], _ = read(docx(path, [paragraph(both), f"<w:p><w:del><w:r>{inline('c')}</w:r></w:del></w:p>"], MEDIA))
    assert np.array_equal(figure.pixels, scene()) and figure.encoded == MEDIA["a"]


def test_a_picture_in_the_old_markup_is_cropped_and_turned(path):
    shape = '<v:shape style="width:3in;height:2in;rotation:90"><v:imagedata r:id="a" cropleft="32768f"/></v:shape>'
    [figure], _ = read(docx(path, [paragraph(f"<w:pict>{shape}</w:pict>")], MEDIA))
    assert np.array_equal(figure.pixels, np.rot90(scene()[:, 48:], -1))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"crop": 'l="25000" b="50000"'}, scene()[:32, 24:]),
        ({"turn": 'rot="5400000"'}, np.rot90(scene(), -1)),
        ({"turn": 'flipV="1"'}, scene()[::-1]),
        ({"turn": 'rot="16200000" flipH="1"', "crop": 'r="50%"'}, np.rot90(scene()[:, :48][:, ::-1])),
    ],
)
def test_a_picture_is_given_as_it_is_shown(path, options, expected):
    [figure], _ = read(pptx(path, [picture("a", **options)], MEDIA), short_side=8)
    assert np.array_equal(figure.pixels, expected) and figure.encoded is None


def test_a_photograph_that_office_turned_is_not_turned_twice(path):
    exif = Image.Exif()
    exif[274] = 6
    media = {"a": saved(scene(), exif=exif)}
    (turned, plain), _ = read(pptx(path, [picture("a", turn='rot="5400000"'), picture("a")], media))
    assert np.array_equal(turned.pixels, np.rot90(scene(), -1))
    assert np.array_equal(plain.pixels, scene()) and plain.encoded is None


def test_only_a_picture_that_keeps_its_file_is_reduced(path):
    [figure], _ = read(docx(path, [A], MEDIA), short_side=16)
    assert (figure.pixels.shape, figure.full_size, figure.encoded) == ((16, 24, 3), (96, 64), MEDIA["a"])


def test_slides_give_pages_and_boxes(path):
    group = xfrm((400, 0, 400, 300), 'flipH="1"', inner=(10, 10, 100, 100))
    holder = '<p:ph type="pic" idx="13"/>'
    slides = [
        picture("a", (200, 150, 400, 300), turn='rot="5400000"') + picture("d", (900, 0, 300, 200)),
        "",
        f"<p:grpSp><p:grpSpPr>{group}</p:grpSpPr>{picture('b', (10, 10, 50, 100))}</p:grpSp>",
        picture("c", None, holder=holder),
    ]
    figures, _ = read(pptx(path, slides, MEDIA, layout=text_box("", (0, 300, 400, 300), holder)))
    assert [figure.page for figure in figures] == [1, 3, 4]
    boxes = [(250 / 800, 100 / 600, 550 / 800, 500 / 600), (0.75, 0, 1, 0.5), (0, 0.5, 0.5, 1)]
    assert np.allclose([figure.box for figure in figures], boxes)
    assert np.array_equal(figures[1].pixels, scene(seed=1)[:, ::-1])


def test_words_on_a_slide(path):
    left, right = picture("a", (20, 150, 300, 200), alt="Tray"), picture("b", (450, 150, 300, 200))
    captions = text_box("Figure 2: Log", (450, 355, 300, 30)) + text_box("Box 12", (20, 355, 300, 30))
    slide = title("Cores") + left + right + captions + text_box("7-BR-12", (50, 160, 80, 20))
    first, second = read(pptx(path, [slide], MEDIA))[0]
    assert (first.label, first.caption, first.text) == ("", "Cores — Box 12 — Tray", "7-BR-12")
    assert (second.label, second.caption, second.text) == ("Figure 2", "Figure 2: Log", "")


def test_a_logo_on_30_slides_icons_and_a_backdrop_leave_one_figure(path):
    slides = [
        picture("d", (0, 0, 800, 600)) + title(f"Slide {n}") + picture("a", (650, 10, 120, 80)) for n in range(30)
    ]
    slides[4] += picture("b") + picture("c", (10, 10, 30, 30))
    figures, skipped = read(pptx(path, slides, MEDIA))
    assert [(figure.page, figure.caption) for figure in figures] == [(5, "Slide 4")] and not skipped


def test_an_emf_is_rendered(path):
    [figure], skipped = read(docx(path, [paragraph(inline("a.emf")), ONE], {"a.emf": emf(scene())}))
    assert difference(bicubic(figure.pixels, 96, 64), scene()) < 6 and figure.label == "Figure 1" and not skipped


def test_what_cannot_be_a_figure_is_reported(path):
    media = MEDIA | {"cut.emf": emf(scene())[:100], "x.emf": emf(scene()), "half": MEDIA["a"][:200], "lost": None}
    media["linked"] = "file:///C:/maps/map.png"
    slides = [picture(name) for name in ("cut.emf", "half", "lost", "linked")]
    slides += [picture("x.emf", (0, 0, 400, 40)), f"<p:graphicFrame>{CHART}</p:graphicFrame>", "<broken"]
    slides += [text_box("", (0, 0, 50, 50)) * 6, picture("b")]
    figures, skipped = read(pptx(path, slides, media))
    assert [figure.page for figure in figures] == [9]
    causes = ["EMF", "damaged", "missing", "map.png is linked", "equation", "chart", "well-formed", "shapes"]
    assert len(skipped) == len(causes)
    for slide, (message, cause) in enumerate(zip(sorted(skipped), causes, strict=True), 1):
        assert message.startswith(f"slide {slide}") and cause in message


def test_a_chart_in_a_document_is_reported_by_its_label(path):
    figures, [message] = read(docx(path, [paragraph(drawing(CHART)), ONE], {}))
    assert not figures and message.startswith("Figure 1: a chart")


def refusal(path):
    with pytest.raises(UnreadableFile) as caught:
        read(path)
    return caught.value.cause


def test_half_a_document_is_damaged(path):
    path.write_bytes(docx(path, [A], MEDIA).read_bytes()[:3000])
    assert refusal(path) == Cause.DAMAGED


def test_a_zip_bomb_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr(package, "_BOMB_BYTES", 1 << 20)
    assert refusal(docx(path, [A], {"a": bytes(20 << 20)})) == Cause.OVER_LIMIT


def test_too_many_slides_are_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    assert refusal(pptx(path, [""] * 3, {})) == Cause.OVER_LIMIT


@pytest.mark.parametrize(
    "document",
    [
        "<document>" + "<sdt>" * 5000 + "</sdt>" * 5000 + "</document>",
        '<!DOCTYPE d [<!ENTITY e0 "x">'
        + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
        + "]><document>&e10;</document>",
    ],
    ids=["deep", "entities"],
)
def test_runaway_xml_is_refused(path, document):
    with ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", '<R><Relationship Type="x/officeDocument" Target="d.xml"/></R>')
        archive.writestr("d.xml", document)
    assert refusal(path) == Cause.DAMAGED


@pytest.mark.shared
@pytest.mark.skipif(not SAMPLES.exists(), reason="needs ../shared")
def test_the_sample_files():
    figures, skipped = read(SAMPLES / "Intro_modflow_E.pptx")
    assert [figure.page for figure in figures] == [1, 1, 12, 12, 13, 13]
    assert any("equation" in message for message in skipped)
    assert len(read(SAMPLES / "Exercise.docx")[0]) == 4

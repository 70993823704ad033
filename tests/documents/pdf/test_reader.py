"""How pictures are stored, how pages are turned, and bad files."""

import io
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from reportlab.lib.pdfencrypt import StandardEncryption

from outcrop.documents import limits
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.pdf import read_pdf
from outcrop.documents.scans import figures_on_scan
from outcrop.errors import Cause, UnreadableFile
from tests.documents.pdf.pages import Report, difference, figures, iou, photo, scan
from tests.support import SHARED

BOX = (100, 200, 500, 500)
SCANS = SHARED / "data" / "office-and-scans"


def one_photo(**options):
    report = Report(**options)
    report.prose(90, 6)
    report.picture(photo(), BOX)
    report.text(100, 520, "Figure 1. An outcrop")
    return report


def stream(entries, data):
    return b"<<%s /Length %d>>\nstream\n%s\nendstream" % (entries, len(data), data)


def write_pdf(path, *objects):
    """Write numbered objects, of which the first is the catalogue."""
    body, offsets = b"%PDF-1.7\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1) + b"".join(
        b"%010d 00000 n \n" % o for o in offsets
    )
    path.write_bytes(
        body + table + b"trailer\n<</Root 1 0 R /Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(body))
    )
    return path


def image_pdf(path, entries, data, *more, kids=b"3 0 R"):
    """A page that shows object 5, an image of 400 x 300 pixels."""
    return write_pdf(
        path,
        b"<</Type /Catalog /Pages 2 0 R>>",
        b"<</Type /Pages /Kids [%s] /Count %d>>" % (kids, kids.count(b"R")),
        b"<</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</XObject <</I 5 0 R>>>>>>",
        stream(b"", b"400 0 0 300 100 292 cm /I Do"),
        stream(b"/Subtype /Image /Width 400 /Height 300 " + entries, data),
        *more,
    )


def drawing():
    picture = Image.new("L", (400, 300), 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 399, 299), outline=0, width=2)
    pen.ellipse((30, 30, 200, 200), fill=0)
    pen.line((0, 299, 399, 100), 0, 3)
    return picture


def test_picture_keeps_its_own_resolution(tmp_path):
    report = Report()
    report.picture(picture := photo(2000, 1500), BOX)
    [figure] = figures(report.save(tmp_path))
    assert figure.pixels.shape == (1500, 2000, 3)
    assert np.abs(figure.pixels.astype(int) - np.asarray(picture)).mean() < 1


@pytest.mark.parametrize(
    ("across", "down", "caption"),
    [
        (1, 20, "Figure 1. Survey"),
        (1, 20, ""),
        (20, 15, ""),
        pytest.param(80, 50, "Figure 1. Survey", marks=pytest.mark.slow),
    ],
)
def test_strips_and_tiles_are_one_figure(across, down, caption, tmp_path):
    report = Report()
    report.tiles(picture := photo(800, 600), BOX, across, down)
    report.text(100, 520, caption)
    [figure] = figures(report.save(tmp_path))
    assert figure.caption == caption
    assert iou(figure.box, report.fractions(BOX)) > 0.97
    assert difference(figure.pixels, picture) < 6


def test_text_drawn_with_tiny_images_is_no_figure(tmp_path):
    source = Report()
    source.prose(90, 40)
    page = source.as_picture(144)
    report = Report()
    for top in np.arange(80, 580, 12.5):
        for left in range(72, 540, 26):
            box = (left, top, left + 26, top + 12.5)
            report.picture(page.crop([round(2 * side) for side in box]), box)
    assert figures(report.save(tmp_path)) == []


def test_vector_chart_is_rendered_with_its_text(tmp_path):
    report = Report()
    report.chart(BOX)
    [figure] = figures(report.save(tmp_path))
    assert figure.pixels.shape[1] > 1000
    assert 0.003 < (figure.pixels < 128).mean() < 0.1
    assert "Porosity" in figure.text.splitlines()


def test_drawing_in_a_soft_mask(tmp_path):
    grey = b"/BitsPerComponent 8 /ColorSpace /DeviceGray"
    mask = stream(b"/Subtype /Image /Width 400 /Height 300 " + grey, (255 - np.asarray(drawing())).tobytes())
    [figure] = figures(image_pdf(tmp_path / "a.pdf", grey + b" /SMask 6 0 R", bytes(400 * 300), mask))
    assert difference(figure.pixels, drawing()) < 3


def test_one_bit_image_with_a_reversed_decode_array(tmp_path):
    bits = np.packbits(np.asarray(drawing()) == 0).tobytes()
    entries = b"/BitsPerComponent 1 /ColorSpace /DeviceGray /Decode [1 0] /Filter /FlateDecode"
    [figure] = figures(image_pdf(tmp_path / "a.pdf", entries, zlib.compress(bits)))
    assert difference(figure.pixels, drawing()) < 3


def test_cmyk_jpeg_keeps_its_colours(tmp_path):
    picture = Image.new("CMYK", (400, 300), (0, 255, 255, 0))
    picture.paste((255, 0, 255, 0), (200, 0, 400, 300))
    picture.save(jpeg := io.BytesIO(), "JPEG")
    report = Report()
    report.picture(jpeg, BOX)
    report.text(100, 520, "Figure 1. Red and green")
    [figure] = figures(report.save(tmp_path))
    assert figure.pixels[150, 100].tolist() == pytest.approx((237, 28, 36), abs=40)
    assert figure.pixels[150, 300].tolist() == pytest.approx((0, 166, 81), abs=40)


def test_cropped_picture_in_a_form_shows_only_its_visible_part(tmp_path):
    report = Report()
    report.pen.beginForm("cropped")
    window = report.pen.beginPath()
    window.rect(100, 292, 400, 300)
    report.pen.clipPath(window, stroke=0)
    report.picture(photo(), (0, 0, 612, 792))
    report.pen.endForm()
    report.prose(90, 6)
    report.pen.translate(20, 0)
    report.pen.doForm("cropped")
    [figure] = figures(report.save(tmp_path))
    assert iou(figure.box, report.fractions((120, 200, 520, 500))) > 0.98


def test_logo_on_thirty_pages_and_one_figure(tmp_path):
    report = Report()
    for number in range(1, 31):
        report.letterhead(number)
        report.picture(photo(150, 100, seed=9), (400, 600, 550, 700))
        report.prose(520, 4)
        if number == 17:
            report.picture(photo(), (100, 85, 500, 385))
        report.turn_page()
    [figure] = figures(report.save(tmp_path))
    assert figure.page == 17
    assert iou(figure.box, report.fractions((100, 85, 500, 385))) > 0.98


def test_different_photos_in_the_same_place_are_no_logo(tmp_path):
    report = Report()
    for seed in range(3):
        report.picture(photo(seed=seed), (100, 200, 300, 330))
        report.turn_page()
    assert [figure.page for figure in figures(report.save(tmp_path))] == [1, 2, 3]


@pytest.mark.parametrize("rotate", [90, 180, 270])
@pytest.mark.parametrize("is_displayed_upright", [True, False])
def test_turned_page_gives_an_upright_figure_and_the_displayed_box(rotate, is_displayed_upright, tmp_path):
    report = one_photo()
    source, document = pdfium.PdfDocument(report.save(tmp_path)), pdfium.PdfDocument.new()
    width, height = (612, 792) if rotate == 180 else (792, 612)
    page = document.new_page(width, height)
    page.set_mediabox(10, 20, width + 10, height + 20)
    content = source.page_as_xobject(0, document).as_pageobject()
    shift = {90: (792, 0), 180: (612, 792), 270: (0, 612)}[rotate]
    content.transform(pdfium.PdfMatrix().rotate(rotate, ccw=True).translate(*shift).translate(10, 20))
    page.insert_obj(content)
    page.gen_content()
    page.set_rotation(rotate if is_displayed_upright else 0)
    document.save(tmp_path / "turned.pdf")

    [figure] = figures(tmp_path / "turned.pdf")
    x0, y0, x1, y1 = report.fractions(BOX)
    for _ in range(0 if is_displayed_upright else rotate // 90):
        x0, y0, x1, y1 = y0, 1 - x1, y1, 1 - x0
    assert figure.box == pytest.approx((x0, y0, x1, y1), abs=0.005)
    assert figure.caption == "Figure 1. An outcrop"
    assert difference(figure.pixels, photo()) < 3


def test_long_log_strip_is_kept_whole(tmp_path):
    report = Report((300, 14_000))
    report.picture(photo(395, 18_430), (0, 0, 300, 14_000))
    [figure] = figures(report.save(tmp_path))
    assert figure.pixels.shape[:2] == pytest.approx((18_430, 395), rel=0.01)


def test_scanned_page_gives_its_photo_and_plain_text_gives_nothing(tmp_path):
    report = one_photo()
    report.turn_page()
    report.prose(90, 45)
    [figure] = figures(scan(report.save(tmp_path)))
    assert figure.page == 1
    assert iou(figure.box, report.fractions(BOX)) > 0.9


def test_scan_with_a_hidden_text_layer_needs_no_ocr(tmp_path):
    report = Report()
    report.picture(one_photo().as_picture(), (0, 0, 612, 792))
    hidden = report.pen.beginText(100, 792 - 520)
    hidden.setFont("Helvetica", 10)
    hidden.setTextRenderMode(3)
    hidden.textLine("Figure 1. An outcrop")
    report.pen.drawText(hidden)
    [figure] = figures(report.save(tmp_path))
    assert figure.caption == "Figure 1. An outcrop"
    assert iou(figure.box, report.fractions(BOX)) > 0.95


def test_picture_of_a_page_is_read_like_a_scanned_one():
    report = one_photo()
    [figure] = figures_on_scan(np.asarray(report.as_picture()), 4)
    assert (figure.page, figure.label, figure.caption) == (4, "Figure 1", "Figure 1. An outcrop")
    assert iou(figure.box, report.fractions(BOX)) > 0.95
    assert difference(figure.pixels, photo()) < 8


@pytest.mark.shared
@pytest.mark.parametrize(("name", "pages"), [("16132.pdf", [1, 2]), ("example_borehole_profile.pdf", [1])])
def test_scanned_borehole_logs_are_figures(name, pages):
    found = figures(SCANS / name)
    assert [figure.page for figure in found] == pages
    assert all(iou(figure.box, (0, 0, 1, 1)) > 0.7 and len(figure.text) > 500 for figure in found)


def test_progress_is_reported_for_pages_without_figures_across_reopenings(tmp_path):
    report = Report()
    for number in range(1, 161):
        report.text(72, 90, "Blank")
        if number % 50 in (0, 1):
            report.picture(photo(120, 90, seed=number), BOX)
        report.turn_page()
    calls = []
    found = list(read_pdf(report.save(tmp_path), ocr=False, progress=lambda: calls.append(1)))
    assert [figure.page for figure in found] == [1, 50, 51, 100, 101, 150, 151]
    assert len(calls) >= 160


def test_owner_password_does_not_lock_the_file(tmp_path):
    assert len(figures(one_photo(encrypt=StandardEncryption("", "owner", canCopy=0)).save(tmp_path))) == 1


def cause_of(path):
    with pytest.raises(UnreadableFile) as error:
        figures(path)
    return error.value.cause


def test_each_bad_file_has_its_cause(tmp_path, monkeypatch):
    assert cause_of(one_photo(encrypt="secret").save(tmp_path)) == Cause.ENCRYPTED
    path = one_photo().save(tmp_path)
    whole = path.read_bytes()
    for content, cause in [
        (whole[: len(whole) // 2], Cause.DAMAGED),
        (b"%PDF-1.4\n", Cause.DAMAGED),
        (b"", Cause.EMPTY),
    ]:
        path.write_bytes(content)
        assert cause_of(path) == cause
    write_pdf(path, b"<</Type /Catalog /Pages 2 0 R>>", b"<</Type /Pages /Kids [] /Count 0>>")
    assert cause_of(path) == Cause.EMPTY
    path.write_bytes(whole)
    monkeypatch.setattr(limits, "MAX_PAGES", 0)
    assert cause_of(path) == Cause.OVER_LIMIT


def test_file_cut_short_after_its_catalogue_is_damaged(tmp_path):
    path = image_pdf(tmp_path / "a.pdf", b"/BitsPerComponent 8 /ColorSpace /DeviceGray", drawing().tobytes())
    whole = path.read_bytes()
    # Files made for the web have a first trailer at the front, so PDFium opens what is left of them.
    path.write_bytes(whole[:9] + b"trailer\n<</Root 1 0 R>>\n" + whole[9 : len(whole) // 2])
    assert cause_of(path) == Cause.DAMAGED


def test_bad_page_is_reported_and_the_rest_is_read(tmp_path):
    grey = b"/BitsPerComponent 8 /ColorSpace /DeviceGray"
    skipped, figure = figures(image_pdf(tmp_path / "a.pdf", grey, drawing().tobytes(), kids=b"9 0 R 3 0 R"))
    assert skipped == Skipped("page 1 is damaged")
    assert figure.page == 2


def test_picture_that_cannot_be_decoded_is_reported(tmp_path):
    entries = b"/BitsPerComponent 8 /ColorSpace /DeviceRGB /Filter /DCTDecode"
    assert figures(image_pdf(tmp_path / "a.pdf", entries, b"not a JPEG")) == [Skipped("a picture on page 1 is damaged")]


def test_picture_over_the_limit_is_reported_without_being_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 1000)
    [skipped] = figures(one_photo().save(tmp_path))
    assert "240,000 pixels" in skipped.message


corner = st.tuples(st.integers(-50, 650), st.integers(-50, 850))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(["picture", "rect", "chart", "caption", "prose"]), corner, corner), max_size=7)
)
def test_any_page_gives_figures_that_lie_on_it(tmp_path_factory, items):
    report = Report()
    for kind, (x, y), (other_x, other_y) in items:
        box = (min(x, other_x), min(y, other_y), max(x, other_x) + 1, max(y, other_y) + 1)
        if kind == "picture":
            report.picture(photo(60, 40), box)
        elif kind == "caption":
            report.text(x, y, "Figure 1. A caption")
        elif kind == "prose":
            report.prose(y, 4, x)
        else:
            getattr(report, kind)(box)
    report.turn_page()
    for figure in figures(report.save(tmp_path_factory.mktemp("page"))):
        assert isinstance(figure, FoundFigure)
        x0, y0, x1, y1 = figure.box
        assert 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1
        assert figure.pixels.size and figure.pixels.shape[2] == 3

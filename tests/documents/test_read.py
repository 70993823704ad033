import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from outcrop.documents import limits, ocr
from outcrop.documents.figure import Skipped
from outcrop.documents.read import read_figures
from outcrop.errors import Cause, UnreadableFile
from outcrop.sandbox import Sandbox
from outcrop.tables.files import walk
from tests.images.pictures import saved, scene


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "upload").write_bytes(data)
        return list(read_figures(tmp_path / "upload", **{"ocr": False} | options))

    return read


def pages(count):
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for page in range(count):
            writer.write(scene(seed=page), metadata=None)
    return file.getvalue()


def compound(stream):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + stream.encode("utf-16-le") + bytes(500)


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


WORKBOOK = {"_rels/.rels": '<R><L Type="x/officeDocument" Target="xl/workbook.xml"/></R>', "xl/workbook.xml": "<w/>"}


def test_an_image_is_one_figure(read):
    [figure] = read(saved(scene(), "WEBP"), short_side=16)
    assert (figure.is_source, figure.page, figure.full_size, figure.pixels.shape) == (True, None, (96, 64), (16, 24, 3))


def test_a_tiff_gives_each_page(read):
    figures = read(pages(3))
    assert [figure.page for figure in figures] == [1, 2, 3]
    assert np.array_equal(figures[2].pixels, scene(seed=2))


def test_a_tiff_that_is_cut_short_gives_its_whole_pages_and_reports_the_rest(read):
    data = pages(4)
    first, second, *rest = read(data[: len(data) * 5 // 8])
    assert (first.page, second.page) == (1, 2)
    assert rest and all(isinstance(item, Skipped) and "cut short" in item.message for item in rest)


def scanned(*photos):
    """A TIFF of A4 pages of text, with a photograph on those for which `photos` is true."""
    sheets = []
    for has_photo in photos:
        sheet = Image.new("RGB", (1240, 1754), "white")
        draw = ImageDraw.Draw(sheet)
        for top in range(1000 if has_photo else 150, 1600, 32):
            draw.text(
                (130, top), "The shale thickens towards the basin and is cut by faults. " * 2, "black", font_size=18
            )
        if has_photo:
            sheet.paste(Image.fromarray(scene(800, 600) // 2), (220, 200))
        sheets.append(sheet)
    return saved(sheets[0], "TIFF", save_all=True, append_images=sheets[1:])


def test_a_scanned_report_gives_the_figures_on_its_pages(read):
    [figure] = read(scanned(False, True, False), short_side=300)
    assert figure.page == 2 and not figure.is_source and figure.pixels.shape[1] >= 800
    assert figure.box == pytest.approx((220 / 1240, 200 / 1754, 1020 / 1240, 800 / 1754), abs=0.02)


def test_scanned_sheets_without_any_figure_are_kept_whole(read):
    assert [(figure.page, figure.is_source) for figure in read(scanned(False, False))] == [(1, True), (2, True)]


def test_a_pdf_is_told_by_content(read):
    file = BytesIO()
    canvas = Canvas(file)
    canvas.drawImage(ImageReader(Image.fromarray(scene(600, 400))), 100, 400, 360, 240)
    canvas.drawString(100, 380, "Figure 1. Map of the basin.")
    canvas.save()
    [figure] = read(file.getvalue())
    assert (figure.page, figure.label) == (1, "Figure 1")


@pytest.mark.parametrize(("has_text", "sides"), [(True, [64]), (False, [])])
def test_only_a_picture_that_may_hold_text_is_decoded_large_for_ocr(read, monkeypatch, has_text, sides):
    seen = []

    def add_text(figure):
        seen.append(len(figure.pixels))
        figure.text = "7-BR-12"

    monkeypatch.setattr(ocr, "may_hold_text", lambda pixels: has_text)
    monkeypatch.setattr(ocr, "add_text", add_text)
    [figure] = read(saved(scene()), short_side=16, ocr=True)
    assert seen == sides and len(figure.pixels) == 16 and figure.text == "7-BR-12" * has_text


@pytest.mark.parametrize(
    ("data", "cause", "words"),
    [
        (b"", Cause.EMPTY, "empty"),
        (compound("EncryptedPackage"), Cause.ENCRYPTED, "password"),
        (compound("WordDocument"), Cause.UNSUPPORTED, "save it as DOCX"),
        (compound("PowerPoint Document"), Cause.UNSUPPORTED, "save it as PPTX"),
        (zipped(WORKBOOK), Cause.UNSUPPORTED, "Excel"),
        (zipped({"a.jpg": "x"}), Cause.UNSUPPORTED, "unpack"),
        ("poço,profundidade\n".encode(), Cause.UNSUPPORTED, "text file"),
        (b"\n<!DOCTYPE html><title>404</title>", Cause.UNSUPPORTED, "web page"),
        (bytes(range(256)), Cause.UNSUPPORTED, "not a PDF"),
        (b"II*\0\xff\xff\0\0", Cause.DAMAGED, "TIFF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_bad_file_has_its_own_message(read, data, cause, words):
    with pytest.raises(UnreadableFile, match=words) as caught:
        read(data)
    assert caught.value.cause == cause


@pytest.mark.parametrize(("limit", "unit"), [("MAX_BYTES", "bytes"), ("MAX_PAGES", "pages"), ("MAX_PIXELS", "pixels")])
def test_a_file_over_a_limit_is_refused(read, monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UnreadableFile, match=f"{unit}, and the limit is 2") as caught:
        read(pages(3))
    assert caught.value.cause == Cause.OVER_LIMIT


def test_two_bad_files_among_30_are_named_and_litter_is_not(tmp_path):
    for number in range(30):
        (tmp_path / f"lâmina {number}.JPG").write_bytes(saved(scene(seed=number), "JPEG" if number else "WEBP"))
    photo = saved(scene(300, 200), "JPEG")
    for name, data in {
        "half.jpg": photo[: len(photo) // 2],
        "empty.jpg": b"",
        "Thumbs.db": b"x",
        "._x.jpg": b"x",
    }.items():
        (tmp_path / name).write_bytes(data)
    figures, failures = [], {}
    with Sandbox(1) as sandbox:
        for path in walk([tmp_path]):
            try:
                figures += sandbox.stream(read_figures, path, ocr=False)
            except UnreadableFile as error:
                failures[path.name] = error.cause
    assert len(figures) == 30 and failures == {"half.jpg": Cause.DAMAGED, "empty.jpg": Cause.EMPTY}


def test_readers_are_imported_only_when_needed():
    code = "import sys, outcrop.documents.read; print({'cv2', 'pyvips', 'pypdfium2', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

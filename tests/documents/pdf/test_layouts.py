"""Pages as reports lay them out. Each returns the (page, box, caption) of its figures, and is also read as a scan."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.documents.pdf.pages import Report, figures, iou, lettered, logo, photo, scan

LAYOUTS = []


def layout(function):
    LAYOUTS.append(function)
    return function


@layout
def vector_chart(report):
    report.prose(90, 8)
    report.chart(box := (120, 220, 480, 460))
    report.text(72, 485, caption := "Figure 2. Porosity against depth.")
    report.prose(520, 10)
    return [(1, box, caption)]


@layout
def charts_without_captions(report):
    report.prose(90, 4)
    report.chart(line := (120, 160, 480, 380))
    report.prose(410, 4)
    report.line(140, 480, 140, 680)
    report.line(140, 680, 480, 680)
    for index, height in enumerate((60, 190, 120, 150, 90)):
        report.rect((160 + 62 * index, 680 - height, 200 + 62 * index, 680), "steelblue")
        report.text(168 + 62 * index, 692, str(2001 + index), 8)
    return [(1, line, ""), (1, (140, 480, 480, 694), "")]


@layout
def ruled_and_shaded_tables(report):
    report.letterhead()
    report.text(72, 100, "Table 14-1: Mineral resources")
    report.table((72, 110, 540, 270), shaded=True)
    report.prose(300, 4)
    report.table((72, 370, 540, 520))
    report.table((72, 560, 540, 700), shaded=True)
    return []


@layout
def tables_pasted_as_pictures(report):
    source = Report((480, 170))
    source.table((5, 5, 475, 165), shaded=True)
    picture = source.as_picture()
    report.text(72, 100, "Table 14-2: Sensitivity to the cut-off grade")
    report.picture(picture, (72, 110, 540, 276))
    report.prose(310, 5)
    report.picture(picture, (72, 400, 540, 566))
    return []


@layout
def panels_under_one_caption(report):
    for index, (x, y) in enumerate([(80, 100), (320, 100), (80, 290), (320, 290)]):
        report.picture(photo(seed=index), (x, y, x + 210, y + 150))
        report.text(x + 95, y + 165, f"({'abcd'[index]})")
    report.text(72, 485, caption := "Figure 7. Core samples: (a) breccia, (b) tuff, (c) andesite and (d) vein quartz.")
    report.prose(520, 10)
    return [(1, (80, 100, 530, 458), caption)]


@layout
def captions_above_two_figures(report):
    report.letterhead()
    report.text(150, 100, "Figure 4-1:", font="Helvetica-Bold")
    report.text(240, 100, "Location map", font="Helvetica-Bold")
    report.picture(photo(), first := (100, 110, 510, 370))
    report.text(150, 392, second_caption := "Figure 4-2: Claim boundaries", font="Helvetica-Bold")
    report.picture(photo(seed=1), second := (100, 402, 510, 660))
    report.text(100, 672, "Source: Rockco, 2021", 8)
    return [(1, first, "Figure 4-1: Location map"), (1, second, second_caption)]


@layout
def figures_side_by_side(report):
    report.prose(90, 5)
    report.picture(photo(), left := (72, 180, 300, 350))
    report.picture(photo(seed=1), right := (310, 180, 540, 350))
    report.text(72, 366, "Photo 1. Outcrop at the adit")
    report.text(310, 366, "Photo 2. Drill pad")
    return [(1, left, "Photo 1. Outcrop at the adit"), (1, right, "Photo 2. Drill pad")]


@layout
def caption_beside(report):
    report.picture(photo(), box := (230, 100, 540, 330))
    report.text(72, 110, "Figura 3. Mapa geológico da")
    report.text(72, 122, "área de estudo.")
    report.prose(370, 10)
    return [(1, box, "Figura 3. Mapa geológico da área de estudo.")]


@layout
def sentences_that_name_figures(report):
    report.prose(90, 3)
    report.text(
        72,
        127.5,
        "and the thickness of the unit grows towards the north, as can be seen in the cross section of",
        font="Times-Roman",
    )
    report.text(72, 140, "Figure 2. The fault cuts it.", font="Times-Roman")
    report.picture(photo(), box := (120, 160, 490, 400))
    report.text(72, 425, "Figure 3 shows the alteration around the vein, which widens with depth and along strike.")
    return [(1, box, "")]


@layout
def caption_on_the_previous_page(report):
    report.prose(90, 45)
    report.text(72, 700, caption := "Figure 9-2: Soil geochemistry")
    report.turn_page()
    report.picture(photo(), box := (100, 80, 510, 400))
    report.prose(440, 10)
    return [(2, box, caption)]


@layout
def caption_on_the_next_page(report):
    report.prose(90, 10)
    report.picture(photo(), box := (100, 300, 510, 720))
    report.turn_page()
    report.text(72, 90, caption := "Abbildung 5: Bohrkern aus der Störungszone")
    report.prose(130, 10)
    return [(1, box, caption)]


def draw_map_sheet(report):
    report.rect(box := (40, 40, report.width - 40, report.height - 40))
    right, foot = box[2:]
    report.curves((50, 50, right - 10, foot - 110), 9)
    report.text(100, foot - 50, "Eagle Fault", 8)
    report.rect((right - 230, foot - 100, right, foot), "white")
    report.line(right - 230, foot - 70, right, foot - 70)
    report.line(right - 230, foot - 25, right, foot - 25)
    report.text(right - 180, foot - 80, "Rockco Mining", 11)
    report.text(right - 200, foot - 43, "Property Geology", 14, "Helvetica-Bold")
    report.text(right - 225, foot - 9, "Date: May 2021", 7)
    report.text(right - 70, foot - 9, "Figure 7-2", 10, "Helvetica-Bold")
    return box


@layout
def map_with_a_title_block(report):
    return [(1, draw_map_sheet(report), "Figure 7-2 Rockco Mining Property Geology")]


@layout
def figures_and_text_inside_a_page_border(report):
    report.rect((30, 30, 582, 762))
    report.prose(70, 8)
    report.chart(box := (120, 200, 480, 420))
    report.text(120, 445, caption := "Figure 1. Recovery by grind size")
    report.prose(490, 12)
    return [(1, box, caption)]


@layout
def photos_in_the_cells_of_a_table(report):
    expected = []
    for index, y in enumerate((90, 390)):
        report.rect((90, y, 520, y + 300))
        report.picture(photo(seed=index), box := (100, y + 10, 510, y + 265))
        report.text(100, y + 285, caption := f"Photograph {index + 1}: View of the trench")
        expected.append((1, box, caption))
    return expected


@layout
def table_just_below_a_figure(report):
    report.text(72, 100, caption := "Figure 11-3: Control chart for blanks")
    report.chart(box := (90, 112, 520, 340))
    report.text(72, 372, "Table 11-2: Certified values")
    report.table((72, 380, 540, 520), shaded=True)
    return [(1, box, caption)]


@layout
def cover_and_signature_page(report):
    report.picture(logo(), (200, 100, 412, 185))
    report.text(150, 300, "NI 43-101 Technical Report", 24)
    report.turn_page()
    report.prose(90, 20)
    signature = Image.new("RGB", (500, 200), "white")
    ImageDraw.Draw(signature).line([(20 + 23 * i, 100 + 80 * (-1) ** i * (i % 3) / 2) for i in range(20)], "navy", 4)
    report.picture(signature, (72, 400, 272, 480))
    report.line(72, 485, 272, 485)
    report.text(72, 500, "Qualified Person, P.Geo.")
    seal = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(seal).ellipse((5, 5, 295, 295), outline="black", width=5)
    report.picture(lettered(seal, (70, 100, "LICENSED"), (50, 160, "GEOSCIENTIST"), size=28), (350, 390, 470, 510))
    return []


@layout
def watermark_over_text(report):
    report.pen.saveState()
    report.pen.rotate(40)
    report.text(250, 750, "DRAFT", 150, colour="gainsboro")
    report.pen.restoreState()
    report.prose(90, 25)
    report.picture(photo(), box := (120, 420, 490, 660))
    report.text(120, 680, caption := "Figure 5. The open pit")
    return [(1, box, caption)]


@layout
def stationery_behind_the_text(report):
    paper = Image.new("RGB", (612, 792), "white")
    paper.paste(logo().resize((100, 40)), (450, 20))
    ImageDraw.Draw(paper).rectangle((0, 770, 612, 792), "darkgreen")
    for page in range(2):
        report.picture(paper, (0, 0, 612, 792))
        report.prose(100, 20 if page else 45)
        if page:
            report.picture(photo(), box := (120, 400, 490, 640))
            report.text(120, 660, caption := "Figure 6. The camp")
        else:
            report.turn_page()
    return [(2, box, caption)]


@layout
def list_of_figures_before_a_picture(report):
    for index in range(2):
        report.text(72, 640 + 14 * index, f"Figure {index + 1}: Location map " + "." * 110 + " 12")
    report.turn_page()
    report.picture(photo(), box := (100, 80, 510, 400))
    return [(2, box, "")]


@layout
def two_columns(report):
    report.prose(90, 50, 50, 245)
    report.prose(90, 10, 315, 245)
    report.chart(box := (320, 230, 555, 400))
    report.text(315, 420, caption := "Fig. 4. Velocity in the upper crust.", 9)
    report.prose(450, 20, 315, 245)
    return [(1, box, caption)]


@layout
def dense_table_with_coloured_cells(report):
    for row in range(40):
        for column in range(9):
            x, y = 72 + 52 * column, 100 + 11 * row
            fill = report.random.choice(["white", "white", "khaki", "palegreen", "pink"])
            report.rect((x, y, x + 52, y + 11), fill, stroke=False)
            report.text(x + 14, y + 8, f"{report.random.uniform(10, 999):.2f}", 7)
    return []


@layout
def borrowed_map_with_its_old_number(report):
    report.text(72, 100, caption := "Figure 6-1: Historical drilling")
    report.rect(box := (72, 110, 540, 500))
    report.curves((80, 120, 530, 440))
    report.text(330, 480, "Figure 12: Drill plan, 1998")
    report.prose(530, 8)
    return [(1, box, caption)]


@layout
def chart_beside_a_column_of_text_in_a_shaded_box(report):
    report.rect((60, 100, 290, 330), "gainsboro")
    report.prose(120, 16, 70, 215)
    report.chart(box := (310, 100, 550, 300))
    report.text(310, 322, caption := "Figure 3. Grade and tonnage")
    return [(1, box, caption)]


def test_landscape_page_with_the_header_along_its_side(tmp_path):
    report = Report((792, 612))
    report.picture(logo().rotate(-90, expand=True), (725, 72, 765, 172))
    report.line(720, 72, 720, 540)
    report.text(72, 80, caption := "Figure 10-3: Long section")
    report.picture(photo(), box := (72, 90, 690, 520))
    check(figures(report.save(tmp_path)), [(1, box, caption)], report, 0.97)


def test_background_of_slides_is_no_figure(tmp_path):
    report = Report((720, 405))
    for _ in range(2):
        report.picture(photo(), (0, 0, 720, 405))
        report.prose(100, 5, width=560, size=18)
        report.turn_page()
    assert figures(report.save(tmp_path)) == []


def test_text_drawn_as_outlines_is_no_figure(tmp_path):
    source = Report()
    source.prose(90, 12)
    report = Report()
    outlines = cv2.findContours(
        (np.asarray(source.as_picture(288).convert("L")) < 128).view(np.uint8), cv2.RETR_LIST, 2
    )
    for outline in outlines[0]:
        points = (outline[:, 0] / 4).tolist()
        report.pen.setLineWidth(0.4)
        report.pen.lines([(x0, 792 - y0, x1, 792 - y1) for (x0, y0), (x1, y1) in pairwise([*points, points[0]])])
    report.picture(photo(), box := (120, 255, 490, 500))
    check(figures(report.save(tmp_path)), [(1, box, "")], report, 0.95)


def check(found, expected, report, least_iou):
    assert [(figure.page, figure.caption) for figure in found] == [(page, caption) for page, _, caption in expected]
    for figure, (_, box, caption) in zip(found, expected, strict=True):
        assert iou(figure.box, report.fractions(box)) > least_iou
        assert caption.startswith(figure.label) and bool(figure.label) == bool(caption)


@pytest.mark.parametrize("draw", LAYOUTS)
def test_typeset(draw, tmp_path):
    expected = draw(report := Report())
    check(figures(report.save(tmp_path)), expected, report, 0.9)


@pytest.mark.slow
@pytest.mark.parametrize("draw", LAYOUTS)
def test_scanned_askew(draw, tmp_path):
    expected = draw(report := Report())
    check(figures(scan(report.save(tmp_path), skew=0.8), ocr=True), expected, report, 0.8)


@pytest.mark.slow
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_page_scanned_on_its_side_gives_an_upright_figure(turns, tmp_path):
    [(_, _, caption)] = vector_chart(report := Report())
    [figure] = figures(scan(report.save(tmp_path), turns=turns), ocr=True)
    assert figure.caption == caption
    assert figure.pixels.shape[1] > figure.pixels.shape[0]
    assert "Porosity" in figure.text


@pytest.mark.slow
@pytest.mark.parametrize("box", [(0, 0, 792, 612), (130, 100, 660, 510)])
def test_caption_burnt_into_a_picture(box, tmp_path):
    draw_map_sheet(sheet := Report((792, 612)))
    report = Report((792, 612))
    report.picture(sheet.as_picture(), box)
    report.text(380, 600, "Page 31", 8)
    [figure] = figures(report.save(tmp_path), ocr=True)
    assert (figure.label, figure.caption) == ("Figure 7-2", "Figure 7-2 Rockco Mining Property Geology")
    assert "Eagle Fault" in figure.text

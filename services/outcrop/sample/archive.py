"""Writes the sample archive."""

from pathlib import Path

from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from skimage import data

from outcrop.batches import batches
from outcrop.sample import drawings

FIGURES = (
    (drawings.geological_map, "Geological map of the Barra Rasa basin."),
    (drawings.cross_section, "Cross-section A-A' through the faulted margin."),
    (drawings.seismic_section, "Seismic section of line BR-204, with three normal faults."),
    (drawings.well_log, "Wireline logs across the reservoir in well 7-BR-12."),
    (drawings.stratigraphic_column, "Stratigraphic column of the basin fill."),
    (drawings.thin_section, "Photomicrograph of the basement granite between crossed polars."),
    (drawings.ternary_diagram, "Framework composition of sixty sandstones on a QFL diagram."),
    (drawings.stereonet, "Poles to bedding in a lower-hemisphere, equal-area projection."),
    (drawings.crossplot, "Permeability versus porosity of core plugs."),
)
# From scikit-image's data: gravel and brick (CC0 Textures, CC0), the launch (SpaceX, public domain), and the cup
# (Rachel Michetti, CC0).
PHOTOS = {"gravel": data.gravel, "brick-wall": data.brick, "launch-pad": data.rocket, "coffee-break": data.coffee}


def make_sample(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    write_report(folder / "barra-rasa-basin.pdf")
    for name, photo in PHOTOS.items():
        Image.fromarray(photo()).save(folder / f"{name}.jpg", quality=90)
    return folder


def write_report(path: Path) -> None:
    canvas = Canvas(str(path), pagesize=A4, invariant=True)
    left = (A4[0] - drawings.WIDTH) / 2
    for page in batches(enumerate(FIGURES, 1), 2):
        canvas.setFont("Times-Italic", 10)
        canvas.drawString(
            left, 800, "The Barra Rasa basin: a sample report. The basin and all of its data are invented."
        )
        for (number, (draw, caption)), bottom in zip(page, (490, 140), strict=False):
            canvas.saveState()
            canvas.translate(left, bottom)
            canvas.setFont("Helvetica", 8)
            canvas.setLineWidth(0.6)
            draw(canvas)
            canvas.restoreState()
            canvas.setFont("Times-Roman", 11)
            canvas.drawString(left, bottom - 24, f"Figure {number}. {caption}")
        canvas.showPage()
    canvas.save()

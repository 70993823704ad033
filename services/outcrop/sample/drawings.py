"""The sample report's figures. Each draws into a box of WIDTH x HEIGHT points at the canvas's origin."""

import math

import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from outcrop.sample import rasters

WIDTH, HEIGHT = 440, 250


def geological_map(canvas: Canvas) -> None:
    _picture(canvas, rasters.geological_map(), 0, 330)
    for number, (name, colour) in enumerate(rasters.UNITS.items()):
        _swatch(canvas, colour, 342, 220 - 20 * number, 22, 12)
        canvas.drawString(370, 223 - 20 * number, name)
    canvas.rect(342, 20, 40, 4, fill=1)
    canvas.rect(382, 20, 40, 4)
    canvas.drawString(342, 8, "0              5         10 km")
    canvas.circle(120, 130, 2.5, fill=1)
    canvas.drawString(126, 128, "7-BR-12")


def cross_section(canvas: Canvas) -> None:
    _picture(canvas, rasters.cross_section(), 30, WIDTH - 30)
    _depths(canvas, 28, ["0", "1 km", "2 km", "3 km"])
    canvas.drawString(34, HEIGHT - 12, "A")
    canvas.drawString(WIDTH - 14, HEIGHT - 12, "A'")


def seismic_section(canvas: Canvas) -> None:
    _picture(canvas, rasters.seismic_section(), 30, WIDTH - 30)
    _depths(canvas, 28, ["0 s", "1 s", "2 s", "3 s"])


def thin_section(canvas: Canvas) -> None:
    _picture(canvas, rasters.thin_section(), 53, 334)


def well_log(canvas: Canvas) -> None:
    random = np.random.default_rng(1)
    beds = np.repeat(random.random(24), 10)
    _depths(canvas, 58, ["2100", "2200", "2300", "2400"])
    tracks = {"GR (API)": (0, 0.5, 0), "Resistivity": (0, 0, 0), "RHOB": (0.8, 0, 0), "NPHI": (0, 0, 0.8)}
    for number, (name, colour) in enumerate(tracks.items()):
        left = 60 + 85 * number
        canvas.setStrokeGray(0.75)
        canvas.grid(list(range(left, left + 81, 20)), list(range(0, 241, 20)))
        canvas.drawCentredString(left + 40, 243, name)
        values = 10 + 55 * abs(number % 2 - beds) + np.convolve(random.normal(0, 4, 240), [0.5, 0.5], "same")
        canvas.setStrokeColorRGB(*colour)
        canvas.lines([(left + values[y], y, left + values[y + 1], y + 1) for y in range(239)])


def stratigraphic_column(canvas: Canvas) -> None:
    ages = ["Quaternary", "Paleogene", "Late Cretaceous", "Early Cretaceous", "Jurassic", "Precambrian"]
    top = HEIGHT
    for number, ((name, colour), age) in enumerate(zip(rasters.UNITS.items(), ages, strict=True)):
        thickness, width = (22, 52, 44, 58, 32, 42)[number], (70, 100, 88, 58, 96, 108)[number]
        top -= thickness
        canvas.rect(90, top, 80, thickness)
        canvas.drawCentredString(130, top + thickness / 2 - 3, age)
        _swatch(canvas, colour, 170, top, width, thickness)
        for row, y in enumerate(range(top + 4, top + thickness - 2, 6)):
            for x in range(174 + 4 * (row % 2), 164 + width, 9):
                canvas.line(x, y, x + (1, 1, 0, 6, 2, 3)[number], y + (0, 0, 5, 0, 3, 0)[number])
        canvas.drawString(285, top + thickness / 2 - 3, name)


def ternary_diagram(canvas: Canvas) -> None:
    corners = np.array([(220, 238), (90, 12), (350, 12)])
    for share in np.linspace(0, 0.8, 5):
        canvas.setStrokeGray(0.7 if share else 0)
        for a, b, c in (corners, corners[[1, 2, 0]], corners[[2, 0, 1]]):
            canvas.line(*(share * a + (1 - share) * b), *(share * a + (1 - share) * c))
    for name, (x, y) in zip("QFL", corners + np.array([(0, 4), (-8, -6), (8, -6)]), strict=True):
        canvas.drawCentredString(x, y, name)
    _dots(canvas, np.random.default_rng(2).dirichlet((12, 5, 3), 60) @ corners)


def stereonet(canvas: Canvas) -> None:
    def project(east: np.ndarray, north: np.ndarray, down: np.ndarray) -> np.ndarray:
        return np.column_stack([220 + 118 * east / np.sqrt(1 + down), 120 + 118 * north / np.sqrt(1 + down)])

    sweep = np.linspace(-math.pi / 2, math.pi / 2, 40)
    canvas.setStrokeGray(0.7)
    for angle in np.radians(np.arange(-75, 76, 15)):
        for longitude, latitude in ((angle + 0 * sweep, sweep), (sweep, angle + 0 * sweep)):
            arc = project(np.cos(latitude) * np.sin(longitude), np.sin(latitude), np.cos(latitude) * np.cos(longitude))
            canvas.lines(np.hstack([arc[:-1], arc[1:]]).tolist())
    canvas.setStrokeGray(0)
    canvas.circle(220, 120, 118)
    canvas.drawCentredString(220, 242, "N")
    poles = np.abs(np.random.default_rng(3).normal((0.5, 0.4, 0.7), 0.13, (50, 3)))
    _dots(canvas, project(*(poles / np.linalg.norm(poles, axis=1, keepdims=True)).T))


def crossplot(canvas: Canvas) -> None:
    canvas.rect(60, 26, 340, 222)
    for step in range(6):
        canvas.drawCentredString(60 + 68 * step, 15, str(5 * step))
        canvas.drawRightString(56, 24 + 43 * step, f"{10.0 ** (step - 2):g}")
    canvas.drawCentredString(230, 2, "Porosity (%)")
    canvas.drawString(66, 236, "Permeability (mD)")
    random = np.random.default_rng(4)
    porosity = random.uniform(0.1, 0.9, 90)
    _dots(
        canvas,
        np.column_stack([60 + 340 * porosity, 26 + 222 * (porosity + random.normal(0, 0.05, 90)).clip(0.02, 0.98)]),
    )
    canvas.line(80, 39, 380, 235)


def _picture(canvas: Canvas, pixels: rasters.Pixels, left: float, width: float) -> None:
    canvas.drawImage(ImageReader(Image.fromarray(pixels)), left, 0, width, HEIGHT)
    canvas.rect(left, 0, width, HEIGHT)


def _swatch(canvas: Canvas, colour: tuple[int, int, int], *box: float) -> None:
    canvas.setFillColorRGB(*(value / 255 for value in colour))
    canvas.rect(*box, fill=1)
    canvas.setFillGray(0)


def _depths(canvas: Canvas, right: float, labels: list[str]) -> None:
    for label, y in zip(labels, np.linspace(HEIGHT - 20, 2, len(labels)), strict=True):
        canvas.drawRightString(right, y, label)


def _dots(canvas: Canvas, points: np.ndarray) -> None:
    canvas.setFillColorRGB(0.8, 0.25, 0.1)
    for x, y in points:
        canvas.circle(x, y, 2.2, stroke=0, fill=1)
    canvas.setFillGray(0)

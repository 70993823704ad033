"""Make PDF pages, in points from the top left corner."""

import io
import math
import random
from itertools import pairwise

import numpy as np
import pypdfium2 as pdfium
import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from outcrop.documents.layout.rect import Rect
from outcrop.documents.pdf import read_pdf

rl_config.useA85 = 0  # It is written in Python, and slow.

WORDS = (
    "the basin fault zone was drilled and sampled along strike where quartz veins cut altered volcanic rocks".split()
)


def photo(width=600, height=400, seed=0):
    """A picture with smooth colours and grain, without paper."""
    rng = np.random.default_rng(seed)
    coarse = Image.fromarray(rng.integers(30, 200, (9, 12, 3), np.uint8)).resize((width, height), Image.BICUBIC)
    return Image.fromarray((np.asarray(coarse) + rng.normal(0, 6, (height, width, 1))).clip(0, 255).astype(np.uint8))


def lettered(picture, *lines, size=22):
    """Burn (x, y, text) lines into a picture. Vera comes with ReportLab and has the accents."""
    font = ImageFont.truetype(f"{reportlab.__path__[0]}/fonts/Vera.ttf", size)
    draw = ImageDraw.Draw(picture)
    for x, y, text in lines:
        draw.text((x, y), text, "black", font)
    return picture


def logo():
    picture = Image.new("RGB", (300, 120), "white")
    ImageDraw.Draw(picture).polygon([(5, 115), (60, 5), (115, 115)], "darkgreen")
    return lettered(picture, (120, 35, "ROCKCO"), size=40)


class Report:
    """A PDF under construction."""

    def __init__(self, size=(612, 792), **options):
        self.file = io.BytesIO()
        self.pen = Canvas(self.file, size, invariant=True, **options)
        self.width, self.height = size
        self.random = random.Random(0)

    def turn_page(self):
        self.pen.showPage()

    def save(self, folder, name="report.pdf"):
        self.pen.save()
        (folder / name).write_bytes(self.file.getvalue())
        return folder / name

    def text(self, x, y, text, size=10, font="Helvetica", colour="black"):
        self.pen.setFont(font, size)
        self.pen.setFillColor(colour)
        self.pen.drawString(x, self.height - y, text)

    def prose(self, y, count, x=72, width=468, size=10):
        for row in range(count):
            line = ""
            while self.pen.stringWidth(line, "Times-Roman", size) < width - 35:
                line += self.random.choice(WORDS) + " "
            self.text(x, y + 1.25 * size * row, line.strip(), size, "Times-Roman")

    def line(self, x0, y0, x1, y1):
        self.pen.line(x0, self.height - y0, x1, self.height - y1)

    def rect(self, box, fill=None, stroke=True):
        x0, y0, x1, y1 = box
        if fill:
            self.pen.setFillColor(fill)
        self.pen.rect(x0, self.height - y1, x1 - x0, y1 - y0, stroke=stroke, fill=bool(fill))

    def picture(self, picture, box, **options):
        x0, y0, x1, y1 = box
        self.pen.drawImage(ImageReader(picture), x0, self.height - y1, x1 - x0, y1 - y0, **options)

    def tiles(self, picture, box, across, down):
        x0, y0, x1, y1 = box
        width, height = picture.width // across, picture.height // down
        step_x, step_y = (x1 - x0) / across, (y1 - y0) / down
        for i in range(across):
            for j in range(down):
                tile = picture.crop((i * width, j * height, (i + 1) * width, (j + 1) * height))
                self.picture(tile, (x0 + i * step_x, y0 + j * step_y, x0 + (i + 1) * step_x, y0 + (j + 1) * step_y))

    def curves(self, box, count=6):
        x0, y0, x1, y1 = box
        for index in range(count):
            middle, swing = y0 + (y1 - y0) * (index + 1) / (count + 1), (y1 - y0) / (count + 1) * 0.8
            xs = np.linspace(x0, x1, 60).tolist()
            points = [(x, middle + swing * math.sin((x - x0) / 17 + 2 * index)) for x in xs]
            for start, end in pairwise(points):
                self.line(*start, *end)

    def chart(self, box):
        """Axes, tick labels, titles and a curve, which together fill `box`."""
        x0, y0, x1, y1 = box
        plot = Rect(x0 + 25, y0, x1, y1 - 28)
        self.rect(plot)
        self.curves(plot, 1)
        for index in range(4):
            self.text(x0, plot.y1 - index * plot.height / 4, str(100 * index), 8)
            self.text(plot.x0 + index * plot.width / 4, plot.y1 + 11, str(5 * index), 8)
        self.text((x0 + x1) / 2 - 20, y1 - 2, "Porosity", 8)

    def table(self, box, rows=8, columns=5, shaded=False):
        x0, y0, x1, y1 = box
        width, height = (x1 - x0) / columns, (y1 - y0) / rows
        for row in range(rows):
            fill = ("navy" if row == 0 else "gainsboro" if row % 2 else None) if shaded else None
            for column in range(columns):
                left, top = x0 + column * width, y0 + row * height
                self.rect((left, top, left + width, top + height), fill)
                value = f"{self.random.uniform(1, 9000):,.2f}" if row else "Grade g/t"
                self.text(left + 6, top + height / 2 + 3, value, 9, colour="white" if fill == "navy" else "black")

    def letterhead(self, number=1):
        self.picture(logo(), (72, 24, 172, 64))
        self.text(380, 55, "Technical Report on the Ridge Project", 9)
        self.line(72, 70, self.width - 72, 70)
        self.line(72, self.height - 55, self.width - 72, self.height - 55)
        self.text(72, self.height - 42, f"Project 2041    Page {number}", 8)

    def fractions(self, box):
        return Rect(box[0] / self.width, box[1] / self.height, box[2] / self.width, box[3] / self.height)

    def as_picture(self, dpi=200):
        self.pen.save()
        return pdfium.PdfDocument(self.file.getvalue())[0].render(dpi / 72).to_pil()


def scan(path, skew=0.0, turns=0):
    """Replace each page by a picture of it on grey, grainy paper."""
    file = io.BytesIO()
    pen = Canvas(file)
    for page in pdfium.PdfDocument(path):
        picture = page.render(200 / 72, grayscale=True).to_pil().rotate(skew, Image.BICUBIC, fillcolor=255)
        grain = np.random.default_rng(0).normal(0, 3, picture.size[::-1])
        pixels = np.rot90((np.asarray(picture) * 0.9 + 8 + grain).clip(0, 255).astype(np.uint8), turns)
        jpeg = io.BytesIO()
        Image.fromarray(pixels).save(jpeg, "JPEG")
        size = page.get_size()[:: -1 if turns % 2 else 1]
        pen.setPageSize(size)
        pen.drawImage(ImageReader(jpeg), 0, 0, *size)
        pen.showPage()
    pen.save()
    target = path.with_name("scan.pdf")
    target.write_bytes(file.getvalue())
    return target


def figures(path, ocr=False):
    return list(read_pdf(path, ocr=ocr))


def iou(a, b):
    a, b = Rect(*a), Rect(*b)
    return (a & b).area / (a.area + b.area - (a & b).area)


def difference(pixels, picture):
    """The mean difference of two pictures, out of 255, at a small size."""
    small = [
        np.asarray(each.convert("RGB").resize((48, 48), Image.BOX), float)
        for each in (Image.fromarray(pixels), picture)
    ]
    return np.abs(small[0] - small[1]).mean()

"""Accuracy and speed of finding figures in PDFs.

    python benchmarks/pdf_figures.py typeset FOLDER [--peer-python VENV/bin/python]
    python benchmarks/pdf_figures.py scans FOLDER [--skew DEGREES]
    python benchmarks/pdf_figures.py ocr FOLDER
    python benchmarks/pdf_figures.py growth FOLDER

FOLDER holds PDFs and figures.csv (document, page, x0, y0, x1, y1, caption_start, optional). The peer is
pymupdf4llm, which is under the AGPL: install it in an environment of its own.
"""

import argparse
import csv
import io
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import pypdfium2 as pdfium
from PIL import Image

from outcrop.documents import ocr
from outcrop.documents.figure import FoundFigure
from outcrop.documents.layout.rect import Rect
from outcrop.documents.pdf import read_pdf

Row = dict[str, Any]

# Finds and renders the pictures, without OCR. Boxes under 2% of the page are left out, which helps its score.
PEER = """
import json, sys, time, pymupdf, pymupdf4llm
found, wall, cpu = [], time.perf_counter(), time.process_time()
for path in sys.argv[1:]:
    for page in json.loads(pymupdf4llm.to_json(path, embed_images=True, image_dpi=200, use_ocr=False))["pages"]:
        for item in page["boxes"]:
            box = [item[side] / page["width" if side[0] == "x" else "height"] for side in ("x0", "y0", "x1", "y1")]
            if item["boxclass"] == "picture" and (box[2] - box[0]) * (box[3] - box[1]) >= 0.02:
                found.append({"source": path, "page": page["page_number"], "box": box, "caption": ""})
print(json.dumps([found, time.perf_counter() - wall, time.process_time() - cpu]))
"""


def extract(paths: list[Path], with_ocr: bool) -> tuple[list[Row], float, float]:
    """Return the figures, and the seconds on the clock and on the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    found = [
        {"source": str(path), "page": figure.page, "box": figure.box, "caption": figure.caption}
        for path in paths
        for figure in read_pdf(path, ocr=with_ocr)
        if isinstance(figure, FoundFigure)
    ]
    return found, time.perf_counter() - wall, time.process_time() - cpu


def plain(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())


def overlap(row: Row, figure: Row) -> float:
    if (row["document"], int(row["page"])) != (Path(figure["source"]).name, figure["page"]):
        return 0
    wanted, box = Rect(*(float(row[side]) for side in Rect._fields)), Rect(*figure["box"])
    return (wanted & box).area / (wanted.area + box.area - (wanted & box).area)


def report(name: str, folder: Path, found: list[Row], wall: float, cpu: float) -> None:
    """Print the scores. A box matches at an IoU of 0.6, and optional rows count neither way."""
    with (folder / "figures.csv").open(encoding="utf-8", newline="") as file:
        key = sorted(csv.DictReader(file), key=lambda row: row["optional"])
    extras, hits = list(found), []
    for row in key:
        best = max(extras, key=lambda figure: overlap(row, figure), default=None)
        if best and overlap(row, best) >= 0.6:
            extras.remove(best)
            if row["optional"] == "0":
                hits.append(plain(row["caption_start"]) in plain(best["caption"]))
    required = sum(row["optional"] == "0" for row in key)
    pages = sum(len(pdfium.PdfDocument(path)) for path in folder.glob("*.pdf"))
    print(
        f"{name}: F1 {2 * len(hits) / (len(hits) + len(extras) + required):.3f} "
        f"({required - len(hits)} missed, {len(extras)} extra), captions {sum(hits) / max(1, len(hits)):.3f}, "
        f"{pages / wall:.1f} pages/s, {cpu:.1f} s of processor time"
    )


def typeset(paths: list[Path], options: argparse.Namespace) -> None:
    ours = extract(paths, with_ocr=False)
    report("outcrop", options.folder, *ours)
    if options.peer_python:
        run = subprocess.run([options.peer_python, "-c", PEER, *paths], stdout=subprocess.PIPE, text=True, check=True)
        theirs = json.loads(run.stdout.splitlines()[-1])
        report("pymupdf4llm", options.folder, *theirs)
        print(f"ratio: {theirs[1] / ours[1]:.1f}x on the clock, {theirs[2] / ours[2]:.1f}x in processor time")


def scan(path: Path, target: Path, skew: float = 0) -> Path:
    """Save each page as a 200 dpi JPEG in a PDF without a text layer."""
    scanned = pdfium.PdfDocument.new()
    for index, page in enumerate(pdfium.PdfDocument(path)):
        picture, jpeg = page.render(200 / 72).to_pil(), io.BytesIO()
        picture.rotate(skew * (-1) ** index, Image.Resampling.BILINEAR, fillcolor="white").save(jpeg, "JPEG")
        image = pdfium.PdfImage.new(scanned)
        image.load_jpeg(jpeg, inline=True)
        image.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
        copy = scanned.new_page(*page.get_size())
        copy.insert_obj(image)
        copy.gen_content()
    scanned.save(target)
    return target


def scans(paths: list[Path], options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scanned = [scan(path, Path(folder) / path.name, options.skew) for path in paths]
        report("scans", options.folder, *extract(scanned, with_ocr=True))


def reading(paths: list[Path], options: argparse.Namespace) -> None:
    """Read figures whose words are known from the text layer, and count the words that OCR finds."""

    def words(text: str) -> set[str]:
        return {word for word in map(plain, re.split(r"[\W_]+", text)) if len(word) > 2 and not word.isdigit()}

    wanted = found = figures = 0
    seconds = 0.0
    for path in paths:
        for figure in read_pdf(path, ocr=False):
            if isinstance(figure, FoundFigure) and len(known := words(figure.text)) >= 5:
                copy, start = FoundFigure(figure.pixels), time.process_time()
                ocr.add_text(copy)
                seconds += time.process_time() - start
                wanted, found, figures = wanted + len(known), found + len(known & words(copy.text)), figures + 1
    print(f"OCR: {found / wanted:.3f} of {wanted} words in {figures} figures, {seconds / figures:.2f} s a figure")


def cost(path: Path) -> tuple[float, float]:
    """Return the processor seconds and the peak megabytes of reading a PDF in this process."""
    cv2.setNumThreads(1)
    seconds = extract([path], with_ocr=False)[2]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def repeat(paths: list[Path], times: int, target: Path) -> None:
    joined = pdfium.PdfDocument.new()
    for path in paths * times:
        joined.import_pages(pdfium.PdfDocument(path))
    joined.save(target)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a new process, so that each peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def growth(paths: list[Path], options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            path = Path(folder) / "joined.pdf"
            apart(repeat, paths, times, path)
            seconds, peak = apart(cost, path)
            size = f"{len(pdfium.PdfDocument(path))} pages, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{size}: {seconds:.1f} s of processor time, {peak:.0f} MB of memory at the peak")


def main() -> None:
    tasks = {"typeset": typeset, "scans": scans, "ocr": reading, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-python", help="a Python that has pymupdf4llm")
    parser.add_argument("--skew", type=float, default=0, help="turn the scanned pages by this many degrees")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    tasks[options.task](sorted(options.folder.glob("*.pdf")), options)


if __name__ == "__main__":
    main()

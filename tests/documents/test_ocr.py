import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image

from outcrop.documents import ocr
from outcrop.documents.figure import FoundFigure
from outcrop.documents.ocr import models, reading
from outcrop.errors import FailedPrecondition
from tests.documents.pdf.pages import lettered, photo


def paper(*lines, size=(700, 300)):
    return lettered(Image.new("RGB", size, "white"), *lines)


def test_reads_five_languages_with_their_boxes():
    texts = [
        "Well 15/9-F-12",
        "Seção geológica do poço",
        "Cañón del río",
        "Forêt près de la faille",
        "Größe der Störung",
    ]
    lines = ocr.read_text(np.asarray(paper(*((30, 20 + 55 * row, text) for row, text in enumerate(texts)))))
    assert [line.text for line in lines] == texts
    for row, line in enumerate(lines):
        assert line.box[:2] == pytest.approx((30 / 700, (22 + 55 * row) / 300), abs=0.025)


@pytest.mark.parametrize("angle", [90, -90, 30])
def test_reads_text_at_an_angle(angle):
    picture = paper((60, 140, "Depth in metres"), size=(300, 300)).rotate(angle, Image.BICUBIC, fillcolor="white")
    assert [line.text for line in ocr.read_text(np.asarray(picture))] == ["Depth in metres"]


def test_long_strip_is_read_to_its_end():
    picture = paper((20, 30, "Top of the log"), (20, 4900, "Hugin Formation"), size=(300, 5000))
    assert [line.text for line in ocr.read_text(np.asarray(picture))] == ["Top of the log", "Hugin Formation"]


def test_burnt_in_caption_fills_only_a_missing_one():
    pixels = np.asarray(
        paper((30, 30, "Poço 1-BRSA"), (30, 200, "Figura 3. Mapa de localização da"), (30, 228, "bacia"))
    )
    bare, captioned = FoundFigure(pixels), FoundFigure(pixels, label="Figure 1", caption="Figure 1. Map")
    ocr.add_text(bare)
    ocr.add_text(captioned)
    assert (bare.label, bare.caption) == ("Figura 3", "Figura 3. Mapa de localização da bacia")
    assert (captioned.label, captioned.caption) == ("Figure 1", "Figure 1. Map")
    assert "Poço 1-BRSA" in captioned.text


def test_gate_passes_lettering_on_paper_on_black_and_on_a_photo():
    labelled = photo(900, 600)
    labelled.paste(paper((10, 10, "Hole DDH-21-004"), size=(240, 50)), (40, 500))
    page = np.asarray(paper((30, 30, "Well 15/9-F-12")))
    assert all(map(ocr.may_hold_text, [page, 255 - page, np.asarray(labelled)]))


def test_pictures_without_text_run_no_model(monkeypatch):
    monkeypatch.setattr(reading, "detect", None)
    noise = np.random.default_rng(0).integers(0, 256, (450, 600, 3), np.uint8)
    for pixels in (np.asarray(photo()), noise, np.full((450, 600, 3), 255, np.uint8), noise[:1, :1]):
        ocr.add_text(figure := FoundFigure(pixels))
        assert figure.text == ""


@pytest.mark.parametrize(("status", "cause"), [(1, "no route"), (0, "checksum")])
def test_failed_download_names_its_cause_and_leaves_nothing(status, cause, tmp_path, monkeypatch):
    def pip(command, **_):
        with zipfile.ZipFile(f"{command[command.index('--dest') + 1]}/a.whl", "w") as wheel:
            wheel.writestr(f"rapidocr/models/{models.DETECTOR}", "something else")
        return subprocess.CompletedProcess(command, status, "", "ERROR: no route")

    monkeypatch.setenv("OUTCROP_OCR_MODELS", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", pip)
    with pytest.raises(FailedPrecondition, match=f"{cause}.*OUTCROP_OCR_MODELS"):
        ocr.fetch_models()
    assert not list(tmp_path.iterdir())

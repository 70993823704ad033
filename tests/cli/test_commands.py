import csv
import io
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from tests.support import as_file, cosine, outcrop, picture


@pytest.fixture
def folder(client, tmp_path):
    client.create_collection(spaces=["clip@1"], ocr=False)
    for name, seed in {"shale/a.JPG": 1, "shale/deep/seção 2.jpg": 2, "sand/c.png": 3}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(as_file(picture(seed), "WEBP" if seed == 2 else "JPEG"))
    return tmp_path


def test_bad_files_are_named_with_their_cause_and_the_rest_is_indexed(cli, folder):
    for seed in range(4, 31):
        (folder / f"{seed}.jpg").write_bytes(whole := as_file(picture(seed), "JPEG"))
    (folder / "half.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "empty.pdf").touch()
    (folder / "notes.txt").write_text("notes")
    for litter in ("Thumbs.db", "._a.jpg"):
        (folder / litter).write_bytes(b"\0\5")
    done = cli("add", folder, folder / "missing.png", "--json", status=1)
    causes = dict(line.removeprefix(f"{folder}/").split(": ", 1) for line in done.stderr.splitlines() if ": " in line)
    assert sorted(causes) == ["empty.pdf", "half.jpg", "missing.png", "notes.txt"]
    for name, cause in {
        "empty.pdf": "empty",
        "half.jpg": "damaged",
        "missing.png": "no such",
        "notes.txt": "unsupported",
    }.items():
        assert cause in causes[name]
    assert sum(line["state"] == "ready" for line in done.lines) == len(cli("figures", "--json").lines) == 30
    assert {line["cause"] for line in cli("documents", "--state", "failed", "--json").lines} == {"empty", "damaged"}


def test_adding_again_skips_what_is_unchanged_whatever_the_path_is_called(cli, folder):
    cli("add", folder, "--labels", "folders")
    before = cli("figures", "--json").lines
    assert [(line["source"], line["labels"]) for line in before] == [
        (str(folder / "sand/c.png"), ["sand"]),
        (str(folder / "shale/a.JPG"), ["shale"]),
        (str(folder / "shale/deep/seção 2.jpg"), ["shale"]),
    ]
    assert {"id", "source", "page", "box", "caption", "kind"} <= before[0].keys()
    (folder / "sand/c.png").write_bytes(as_file(picture(4)))
    done = cli("add", "../sand/..", "--json", cwd=folder / "shale")
    assert sorted(line["change"] for line in done.lines) == ["replaced", "unchanged", "unchanged"]
    assert "had the labels sand" in done.stderr
    assert cli("figures", "--json").lines[1:] == before[1:]
    assert "Deleted 2 documents" in cli("delete", "shale", cwd=folder).stdout


def test_tables_give_metadata_and_labels_that_filters_and_counts_use(cli, folder):
    table = (
        "\ufeffFile;Year;Drilled;Owner;Latitude;Longitude\r\nshale\\a.JPG;2019;2019-03-01;=cmd;-22,5;-40,1\r\n;;;;;\r\n"
    )
    (folder / "meta.csv").write_text(table + "c.png;2021;2021-01-05;Beta;60,1;2,2\r\ngone.jpg;2020;;;;\r\n", "utf-8")
    (folder / "labels.csv").write_text("file,label\nsand/c.png,arenite\n")
    done = cli("add", folder, "--metadata", folder / "meta.csv", "--labels", folder / "labels.csv", status=1)
    assert "gone.jpg" in done.stderr and "Added 3 documents" in done.stdout

    def names(*conditions):
        arguments = [part for condition in conditions for part in ("--where", condition)]
        return sorted(line["source"][-5:] for line in cli("search", "rock", *arguments, "--json", cwd=folder).lines)

    assert names("year>2019") == names("label=arenite") == names("document=sand/c.png") == ["c.png"]
    assert (
        names("year=2019", "year=2021", "location~-22,-40,100km") == names("drilled<2020", "owner!=Beta") == ["a.JPG"]
    )
    cli("update", folder / "sand", "--set", "owner=", "--set", "year=2019")
    assert cli("count", "year", "--json").lines == [{"year": None, "count": 1}, {"year": 2019, "count": 2}]
    rows = list(csv.reader(io.StringIO(cli("count", "owner", "drilled:year", "--csv").stdout)))
    assert rows == [["owner", "drilled:year", "count"], ["", "", "1"], ["", "2021", "1"], ["'=cmd", "2019", "1"]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_odd_file_names_are_added_and_stay_text(cli, client, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9 [red]\x1b[2J.png")).write_bytes(as_file(picture(0)))
    cli("add", tmp_path)
    assert "caf" in next(client.figures()).source
    listed = cli("figures").stdout
    assert "[red] [2J.png" in listed and "\x1b" not in listed


def test_extract_embed_and_classify_store_nothing(cli, server, sample, tmp_path):
    lines = server.cli("extract", sample / "barra-rasa-basin.pdf", "--no-kinds", "--out", tmp_path, "--json").lines
    assert [line["caption_label"] for line in lines] == [f"Figure {n}" for n in range(1, 10)]
    assert lines[0]["box"] == pytest.approx([0.13, 0.12, 0.85, 0.42], abs=0.02)
    assert Image.open(lines[0]["file"]).size == (lines[0]["width"], lines[0]["height"])

    (cat := tmp_path / "cat.png").write_bytes(as_file(data.chelsea()[:, 75:375]))
    assert server.cli("extract", cat, "--json").lines[0]["kind"] == "photo"
    [line] = server.cli("classify", cat, "--labels", "granite,cat,drilling rig", "--json").lines
    assert (line["source"], line["label"]) == (str(cat), "cat") and line["confidence"] > 0.9

    [both], [one] = (cli("embed", cat, *o, "--json").lines for o in ([], ["--scales", "1", "--precision", "fp32"]))
    assert len(both["vector"]) == 1024 and 0.99 < cosine(both["vector"][:512], one["vector"]) < 0.99999
    assert np.linalg.norm(cli("embed", cat, "--merge", "--json").lines[0]["vector"]) == pytest.approx(1)
    assert list(server.cli("figures", "--json").lines) == []


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["search"],
        ["search", "map", "--limit", "0"],
        ["search", "--image", "a.png", "--region", "1,2"],
        ["figures", "--where", "year"],
        ["embed", __file__, "--scales", "0"],
        ["classify", "a.png", "--labels", "one"],
        ["serve", "--only", "everything"],
    ],
)
def test_wrong_usage_exits_with_two(server, arguments):
    done = server.cli(*arguments, status=2)
    assert done.stderr and not done.stdout


def test_a_server_that_is_not_there_is_named(tmp_path):
    assert (
        "No Outcrop service answers at unix:"
        in outcrop("figures", OUTCROP_SERVER=f"unix:{tmp_path}/s", status=1).stderr
    )


def imported_by(code):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = subprocess.run([sys.executable, "-c", f"{listing}\n{code}"], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_help_and_the_client_stay_light():
    assert not imported_by("from outcrop.cli.main import main; main(['--help'])") & {
        "grpc",
        "numpy",
        "rich",
        "google.protobuf",
    }
    assert not imported_by("import outcrop.client, outcrop.cli.importing") & {"numpy", "PIL", "onnxruntime"}


def test_no_service_imports_another_or_torch():
    from outcrop.settings import SERVICES

    for name in SERVICES:
        others = {f"outcrop.{other}" for other in SERVICES if other != name}
        assert not imported_by(f"import outcrop.{name}.service") & {*others, "torch"}, name

"""examples/, run as their users would."""

import errno
import importlib.util
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, Server, as_file, picture

pytestmark = pytest.mark.slow

SYNC = ROOT / "examples/sync_folder.py"


@pytest.fixture(scope="module")
def example():
    specification = importlib.util.spec_from_file_location("sync_folder", SYNC)
    specification.loader.exec_module(module := importlib.util.module_from_spec(specification))
    return module


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "share/wells").mkdir(parents=True)
    (folder / "a.png").write_bytes(as_file(picture(0)))
    (folder.parent / "b.png").write_bytes(as_file(picture(1)))
    (folder.parent / "notes.txt").write_text("not a document")
    return folder.parent


@pytest.fixture
def run(server, client):
    client.create_collection(spaces=["clip@1"], ocr=False)

    def run(script, *arguments, status=0):
        variables = os.environ | {"OUTCROP_SERVER": server.address, "OUTCROP_COLLECTION": client.collection}
        command = [sys.executable, script, *map(str, arguments)]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return sorted((done.stdout + done.stderr).splitlines())

    return run


def sources(client):
    return sorted(document.source for document in client.documents())


def labels(client):
    return {figure.source: figure.labels for figure in client.figures() if figure.labels}


def label(client, source):
    client.set_labels({figure.id: ["shale"] for figure in client.figures() if figure.source == source})


def test_files_are_added_changed_renamed_and_removed(run, client, folder):
    client.add(as_file(picture(9)), id="from elsewhere", wait=False)
    assert run(SYNC, folder, "--init") == ["added b.png", "added wells/a.png"]
    assert run(SYNC, folder) == []
    label(client, "wells/a.png")

    (folder / "wells/a.png").rename(folder / "São Tomé.png")
    (folder / "wells/a.png").write_bytes(as_file(picture(2)))
    (folder / "b.png").write_bytes(as_file(picture(3, height=230)))
    assert run(SYNC, folder) == ["added wells/a.png", "changed b.png", "renamed São Tomé.png"]
    assert labels(client) == {"São Tomé.png": ["shale"]}
    assert [figure.height for figure in client.figures() if figure.source == "b.png"] == [230]

    shutil.rmtree(folder / "wells")
    (folder / "b.png").write_bytes(b"%PDF-1.4 cut short")
    changed, failed, removed = run(SYNC, folder.rename(folder.with_name("moved")), status=1)
    assert (changed, failed.partition(":")[0], removed) == ("changed b.png", "failed b.png", "removed wells/a.png")
    assert sources(client) == ["São Tomé.png", "b.png", "from elsewhere"]


def test_a_folder_that_is_away_or_emptied_removes_nothing(run, client, folder, tmp_path):
    run(SYNC, folder, "--init")
    mounted = folder.rename(tmp_path / "away")
    assert "Is the folder mounted?" in run(SYNC, folder, status=1)[0]
    folder.mkdir()  # a bare mount point
    assert "Is the folder mounted?" in run(SYNC, folder, status=1)[0]
    (folder / ".outcrop-sync").touch()
    assert "Is the folder mounted?" in run(SYNC, folder, status=1)[0]
    shutil.copy(mounted / ".outcrop-sync", folder)
    assert "2 files have gone" in run(SYNC, folder, "--max-removals", 1, status=1)[0]
    (folder / "wells").symlink_to(tmp_path / "unmounted")
    shutil.copy(mounted / "b.png", folder)
    assert run(SYNC, folder) == ["skipped wells: links and other file systems are not followed"]
    assert sources(client) == ["b.png", "wells/a.png"]


@pytest.mark.parametrize("method, name", [("iterdir", "share"), ("iterdir", "wells"), ("open", "a.png")])
def test_what_cannot_be_read_keeps_its_documents(example, run, client, folder, monkeypatch, method, name):
    run(SYNC, folder, "--init")
    working = getattr(Path, method)

    def failing(path, *arguments, **options):  # permissions would not stop a test that runs as root
        if path.name == name:
            raise OSError(errno.EIO, "Input/output error")
        return working(path, *arguments, **options)

    monkeypatch.setattr(Path, method, failing)
    assert [action for action, _ in example.sync(client, folder, 50)] == ["skipped"]
    assert sources(client) == ["b.png", "wells/a.png"]


def test_a_pass_that_is_cut_short_is_finished_by_the_next(example, run, client, folder):
    run(SYNC, folder, "--init")
    label(client, "b.png")
    (folder / "b.png").rename(folder / "swap")
    (folder / "wells/a.png").rename(folder / "b.png")
    (folder / "swap").rename(folder / "wells/a.png")
    shutil.copy(folder / "b.png", folder / "copy.png")
    done = []
    while step := next(example.sync(client, folder, 50), None):
        done.append(step)
    assert done == [("renamed", "b.png"), ("added", "copy.png"), ("renamed", "wells/a.png")]
    assert (sources(client), labels(client)) == (["b.png", "copy.png", "wells/a.png"], {"wells/a.png": ["shale"]})


@pytest.mark.parametrize("meanwhile", ["a file comes back", "the folder goes"])
def test_what_happens_during_a_pass_removes_nothing(example, run, client, folder, tmp_path, meanwhile):
    run(SYNC, folder, "--init")
    (folder / "b.png").rename(tmp_path / "b.png")
    (folder / "wells/a.png").rename(folder / "a.png")
    steps = example.sync(client, folder, 50)
    assert next(steps) == ("renamed", "a.png")
    if meanwhile == "a file comes back":
        (tmp_path / "b.png").rename(folder / "wells/b.png")
        assert list(steps) == []
    else:
        folder.rename(tmp_path / "away")
        with pytest.raises(example.Refused):
            next(steps)
    assert sources(client) == ["a.png", "b.png"]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [block for named, block in fenced if named == language]


def test_the_python_clients_readme_runs(run, client, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample / "barra-rasa-basin.pdf", "report.pdf")
    own = [block.replace("acme", client.collection) for block in blocks("clients/python/README.md", "python")]
    blocking, asynchronous = ("\n".join(run("-c", block)) for block in own)
    assert "9 figures" in blocking and "2 Figure 3." in blocking
    assert "Figure 1. Geological map" in asynchronous and "2 Figure 3." in asynchronous


def test_the_guide_runs_from_top_to_bottom(clip, sample, tmp_path):
    shutil.copy(sample / "barra-rasa-basin.pdf", tmp_path / "report.pdf")
    admin = secrets.token_hex()
    with Server(tmp_path / "home", OUTCROP_ADMIN_KEY=admin) as server:
        commands = [line.split()[1:] for line in blocks("docs/document-systems.md", "")[0].splitlines()]
        feeder, search = (server.cli(*words, "--json", OUTCROP_KEY=admin).lines[0]["secret"] for words in commands)
        variables = os.environ | {"OUTCROP_SERVER": server.address, "FEEDER_KEY": feeder, "SEARCH_KEY": search}
        command = [sys.executable, "-c", "".join(blocks("docs/document-systems.md", "python"))]
        done = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    ready, found = done.stdout.splitlines()
    assert ready == "dms-4711 has 9 figures"
    assert found.startswith("https://dms.example.org/documents/4711 1 Figure 1. Geological map")

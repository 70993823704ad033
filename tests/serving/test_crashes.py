import json
import shutil
import tempfile

import psutil
import pytest
from PIL import Image, ImageDraw

from outcrop.client import Client
from tests.support import Server, as_file, eventually, outcrop, picture

pytestmark = pytest.mark.slow


def kill(server):
    children = server.children()
    server.kill()
    eventually(lambda: all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children), 30)


def found(client):
    hits = client.search("rock", limit=100, keep_duplicates=True)
    assert sorted(hit.figure.id for hit in hits) == sorted(figure.id for figure in client.figures())
    return sorted(int(hit.figure.document_id) for hit in hits)


def test_kill_nine_during_an_import_and_a_reindexing_loses_nothing(clip, tmp_path):
    with Server(tmp_path) as server, Client(server.address) as client:
        client.create_collection(spaces=["clip@1"], ocr=False)
        client.add(as_file(picture(0, 600, 224)), id="0")
        for seed in range(1, 16):
            client.add(as_file(picture(seed, 600, 224)), id=str(seed), wait=False)
        assert eventually(lambda: (status := client.status()).figures > 1 and status).pending_documents
        kill(server)

    with Server(tmp_path) as server, Client(server.address) as client:
        client.settle(timeout=120)
        assert found(client) == list(range(16))
        assert {document.revision for document in client.documents()} == {2}  # one upload and one result each
        client.reindex(spaces=["clip@1@stride=1"])
        eventually(lambda: client.status().outdated_documents < 16)
        assert client.status().next_spaces
        kill(server)

    with Server(tmp_path) as server, Client(server.address) as client:
        assert client.settle(timeout=120).spaces == ["clip@1@stride=1"]
        assert found(client) == list(range(16))
        [search] = [child for child in server.children() if "search" in child.cmdline()]
        search.kill()
        client.delete("3")
        eventually(lambda: any("search" in child.cmdline() for child in server.children()))
        figure = next(client.figures()).id
        client.set_labels({figure: ["kept"]})

    # The store alone is a backup, and refills the index with no model at hand.
    shutil.copytree(tmp_path / "store", tmp_path / "copy/store")
    without_models = {"OUTCROP_HOME": tmp_path / "copy", "OUTCROP_CACHE": tmp_path / "nothing", "HF_HUB_OFFLINE": 1}
    assert len(outcrop("search", "--figure", figure, "--limit", 50, "--json", **without_models).lines) == 14
    assert outcrop("figures", "--where", "label=kept", "--json", **without_models).lines[0]["id"] == figure
    assert not (tmp_path / "nothing/models").exists()


def test_commands_share_a_data_folder_and_leave_no_server_behind(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("OUTCROP_HOME", str(tmp_path))
    first, second = Client(), Client()
    assert first.address == second.address
    first.close()  # the one that started the server
    assert second.status().documents == 0
    second.close()
    assert not (tmp_path / "server.json").exists()

    with Server(tmp_path) as server:
        with Client() as client:
            assert client.address == json.loads((tmp_path / "server.json").read_text())["socket"]
        assert server.address in outcrop("serve", "--listen", "127.0.0.1:0", status=1).stderr
        server.kill()
    assert outcrop("status", "--json").lines[0]["documents"] == 0


def test_a_client_of_the_data_folder_outlives_a_restart_of_its_server(clip, monkeypatch):
    with tempfile.TemporaryDirectory(prefix="é #%41 ", dir="/tmp") as home:
        monkeypatch.setenv("OUTCROP_HOME", home)
        with Server(home):
            client = Client()
            client.create_key("someone")
        with Server(home), client:
            assert next(client.keys()).name == "someone"


def test_a_document_that_needs_missing_ocr_models_fails_with_the_remedy(clip, tmp_path):
    image = Image.new("RGB", (900, 600), "white")
    for row in range(6):
        ImageDraw.Draw(image).text((40, 40 + 90 * row), "Structure map of the Macabu field", "black", font_size=40)
    image.save(tmp_path / "map.png")
    offline = {"OUTCROP_HOME": tmp_path / "home", "OUTCROP_OCR_MODELS": tmp_path / "none", "PIP_NO_INDEX": 1}
    assert "OUTCROP_OCR_MODELS" in outcrop("add", tmp_path / "map.png", **offline, status=1).stderr
    outcrop("add", tmp_path / "map.png", OUTCROP_HOME=tmp_path / "home")
    assert "Macabu" in outcrop("figures", "--json", OUTCROP_HOME=tmp_path / "home").lines[0]["text"]

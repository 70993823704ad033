"""The main job on real reports."""

import csv
import json
import subprocess
import sys

import pytest

from tests.support import SHARED

pytestmark = [pytest.mark.shared, pytest.mark.slow]
DOCUMENTS = SHARED / "data/documents"


def test_reports_become_a_classified_searchable_archive(cli, client, tmp_path):
    cli("add", DOCUMENTS)
    listed = cli("figures", "--json")
    (tmp_path / "found.jsonl").write_text(listed.stdout)
    command = [sys.executable, SHARED / "tools/score_figures.py", DOCUMENTS / "figures.csv", tmp_path / "found.jsonl"]
    scores = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])
    assert min(scores["f1"], scores["captions"]) >= 0.95 and scores["kinds"] >= 0.70

    key = csv.DictReader((DOCUMENTS / "figures.csv").read_text("utf-8").splitlines())
    maps = {(str(DOCUMENTS / row["document"]), int(row["page"])) for row in key if row["kind"] == "map"}
    hits = cli("search", "geological map", "--limit", 5, "--json").lines
    assert sum((hit["source"], hit["page"]) in maps and bool(hit["caption"]) for hit in hits) >= 4

    for figure in listed.lines[::30]:
        (tmp_path / "query").write_bytes(client.image(figure["id"], thumbnail=True))
        assert cli("search", "--image", tmp_path / "query", "--json").lines[0]["id"] == figure["id"]

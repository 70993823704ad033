"""What users install: the wheel, away from the checkout."""

import filecmp
import os
import shutil
import subprocess
import sys

import pytest

from tests.deploy.image import build_wheel, install
from tests.support import ROOT, as_file, picture

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_main_job_runs_from_the_wheel(clip, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)  # by way of the source archive
    python = install("outcrop[cpu]", *tmp_path.glob("*.whl"), tmp_path / "venv") / "python"
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    options = {"cwd": tmp_path, "env": os.environ | {"OUTCROP_HOME": str(tmp_path / "home")}}
    script = "import pathlib, outcrop.sample.archive as a; a.make_sample(pathlib.Path('sample')); print(a.__file__)"
    assert run(python, "-c", script, **options).startswith(str(packages))
    assert "9 figures" in run(tmp_path / "venv/bin/outcrop", "add", "sample/barra-rasa-basin.pdf", **options)
    assert "Figure 1. Geological map" in run(
        tmp_path / "venv/bin/outcrop", "search", "geological map", "--limit", 1, **options
    )


def test_both_clients_work_without_the_services_dependencies(server, client, tmp_path):
    python = install("outcrop", build_wheel(ROOT, tmp_path / "wheel"), tmp_path / "venv") / "python"
    (tmp_path / "a.png").write_bytes(as_file(picture(0)))
    script = f"""
import asyncio, importlib.util
from outcrop.aio import AsyncClient
from outcrop.client import Client

async def main():
    async with AsyncClient({server.address!r}, collection={client.collection!r}) as archive:
        print(len(await archive.search(image="a.png")))

assert not importlib.util.find_spec("numpy")
Client({server.address!r}, collection={client.collection!r}).add("a.png")
asyncio.run(main())
"""
    assert run(python, "-I", "-c", script, cwd=tmp_path) == "1\n"
    assert list(tmp_path.glob("venv/lib/*/site-packages/outcrop/py.typed"))


def test_the_committed_stubs_are_those_of_the_protos(tmp_path):
    for folder in ("protos", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for folder in ("clients/python", "services"):
        (tmp_path / folder).mkdir(parents=True)
    run(sys.executable, tmp_path / "scripts/generate_stubs.py")
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*_pb2*")]
    assert made and filecmp.cmpfiles(tmp_path, ROOT, made, shallow=False)[1:] == ([], []), "run `make protos`"

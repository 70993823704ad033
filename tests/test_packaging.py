"""What users install: the wheel, away from the checkout."""

import filecmp
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_main_job_runs_from_the_wheel(clip, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)  # by way of the source archive
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed from here. That does not take in the editable checkout, which is a .pth file.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = {"cwd": tmp_path, "env": os.environ | {"OUTCROP_HOME": str(tmp_path / "home")}}
    script = "import pathlib, outcrop.sample.archive as a; a.make_sample(pathlib.Path('sample')); print(a.__file__)"
    assert run(python, "-c", script, **options).startswith(str(packages))
    assert "9 figures" in run(tmp_path / "venv/bin/outcrop", "add", "sample/barra-rasa-basin.pdf", **options)
    assert "Figure 1. Geological map" in run(
        tmp_path / "venv/bin/outcrop", "search", "geological map", "--limit", 1, **options
    )


def test_the_committed_stubs_are_those_of_the_protos(tmp_path):
    for folder in ("protos", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for folder in ("clients/python", "services"):
        (tmp_path / folder).mkdir(parents=True)
    run(sys.executable, tmp_path / "scripts/generate_stubs.py")
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*_pb2*")]
    assert made and filecmp.cmpfiles(tmp_path, ROOT, made, shallow=False)[1:] == ([], []), "run `make protos`"

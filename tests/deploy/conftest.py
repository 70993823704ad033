import shutil
import subprocess

import pytest

from tests.deploy.image import Images
from tests.support import ROOT


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    return Images(tmp_path_factory.mktemp("images"))


@pytest.fixture
def docker(tmp_path):
    """A copy of docker/, with secrets of its own."""
    folder = shutil.copytree(ROOT / "docker", tmp_path / "docker", ignore=shutil.ignore_patterns(".env", "secrets"))
    subprocess.run([folder / "make-secrets.sh"], check=True, capture_output=True)
    return folder

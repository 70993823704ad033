"""Real servers for the tests. The models come from the usual cache, and are exported on the first run."""

import os
import re

import pytest
from hypothesis import settings

from outcrop.client import Client
from outcrop.extraction.models import ensure_model
from outcrop.sample.archive import make_sample
from tests.s3 import s3  # noqa: F401
from tests.support import SHARED, Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("needs ../shared")


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """No test may reach the developer's own archive or server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OUTCROP_HOME", str(tmp_path_factory.mktemp("home")))
        for name in set(os.environ) - {"OUTCROP_HOME", "OUTCROP_CACHE", "OUTCROP_OCR_MODELS", "OUTCROP_DEVICE"}:
            if name.startswith(("OUTCROP_", "AWS_", "OTEL_")) and not name.startswith("OUTCROP_TEST_"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def clip():
    """The folder of the exported default model."""
    return ensure_model("clip")


@pytest.fixture(scope="session")
def server(clip, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def client(server, request):
    """A client of the shared server, on a collection that no other test uses and that does not exist yet."""
    name = re.sub(r"\W", "-", request.node.name, flags=re.ASCII)[:48] + f"-{abs(hash(request.node.nodeid)) % 10**9}"
    with Client(server.address, collection=name) as connected:
        yield connected
        connected.delete_collection(name)


@pytest.fixture
def cli(server, client):
    """Runs `outcrop` on the collection of the `client` fixture."""
    return lambda *arguments, **options: server.cli(*arguments, OUTCROP_COLLECTION=client.collection, **options)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The folder of the sample archive."""
    return make_sample(tmp_path_factory.mktemp("sample"))

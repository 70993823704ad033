import pytest

from tests.search.qdrant import MockQdrant


@pytest.fixture
def qdrant():
    with MockQdrant() as server:
        yield server

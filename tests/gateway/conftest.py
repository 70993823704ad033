import pytest


@pytest.fixture
def quick(client):
    """A collection that costs one window for a square picture."""
    client.create_collection(spaces=["clip@1"], ocr=False)
    return client

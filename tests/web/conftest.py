import pytest

from outcrop.web.server import Web
from tests.web.support import chromium


@pytest.fixture(scope="session")
def url(server):
    """Of an HTTP door to the shared server."""
    web = Web("127.0.0.1:0", server.address, None)
    yield web.url
    web.stop(0)


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, because Playwright keeps an event loop running that other tests would trip over."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, url):
    """A test fails if its page throws an error, breaks its security policy or asks for anything from elsewhere."""
    context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    opened, problems = context.new_page(), []
    opened.on("pageerror", lambda error: problems.append(error.stack))
    opened.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    own = (url, "blob:", "data:")
    opened.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    yield opened
    context.close()
    assert not problems

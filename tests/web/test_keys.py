"""The HTTP door of `outcrop serve` itself, on an archive that needs keys."""

import pytest
from playwright.sync_api import expect

from outcrop.client import Client
from tests.support import Server, as_file, picture
from tests.web.support import path, pictures_load, post, request

pytestmark = pytest.mark.slow
ADMIN_KEY = "a-key-for-the-tests-of-the-web-page"


@pytest.fixture(scope="module")
def guarded(clip, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), OUTCROP_ADMIN_KEY=ADMIN_KEY) as running:
        yield running


@pytest.fixture(scope="module")
def url(guarded):
    line = guarded.process.stdout.readline()
    assert line.startswith("The web page is at http://127.0.0.1:")
    return line.split()[-1]


@pytest.fixture(scope="module")
def admin(guarded):
    with Client(guarded.address, key=ADMIN_KEY, collection="acme") as client:
        client.add(as_file(picture(1)), id="open.png")
        client.add(as_file(picture(2)), id="secret.png", readers=["board"])
        yield client


def test_the_same_keys_and_roles_hold(url, admin):
    reader = {"authorization": f"Bearer {admin.create_key('reader', 'read').secret}"}
    refused = post(url, "Figure/ListFigures", collection="acme")
    assert (refused.status, refused.json["code"], refused.headers["www-authenticate"]) == (
        401,
        "unauthenticated",
        "Bearer",
    )
    assert post(url, "Figure/ListFigures", reader | {"host": "figures.example"}, collection="acme").status == 200
    assert post(url, "Figure/ListFigures", {"host": "figures.example"}, collection="acme").status == 401
    large = bytes(20 << 20)
    upload = path("Document/UploadDocument", collection="acme", id="open.png")
    assert [request(url, "PUT", upload, large, headers).status for headers in ({}, reader)] == [401, 403]
    assert request(url, "PUT", path("Classification/Classify"), large).status == 401


def test_the_page_asks_for_a_key_and_offers_only_what_it_allows(page, admin):
    key, addresses = admin.create_key("Ana", "read", collections=["acme"], groups=["sales"]), []
    page.on("request", lambda sent: addresses.append(sent.url))
    page.goto("/")
    for secret in ("wrong", key.secret):
        page.get_by_label("Key").fill(secret)
        page.keyboard.press("Enter")
        expect(page.get_by_text("That key was refused" if secret == "wrong" else "open.png")).to_be_visible()
    pictures_load(page, ".card img", 1)
    expect(page.get_by_label("Collection").locator("option")).to_have_text(["acme"])
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Search", "Documents", "Classifiers", "Chart"]
    )
    page.get_by_role("link", name="Documents").click()
    page.reload()
    expect(page.locator("tbody th")).to_have_text(["open.png"])
    expect(page.locator("main").get_by_role("button")).to_have_text(["All", "Being read (0)", "Failed (0)", ""])
    assert not any(key.secret in address for address in [page.url, *addresses])

    admin.revoke_key(key.id)
    page.get_by_role("link", name="Chart").click()
    expect(page.get_by_text("That key was refused")).to_be_visible()
    page.get_by_label("Key").fill(ADMIN_KEY)
    page.get_by_label("Stay signed in").check()
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

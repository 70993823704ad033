"""Searching, and opening a figure, in Chromium."""

import io
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from outcrop.client import Client
from tests.web.support import drop, open_view, pictures_load, report

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def archive(server, sample):
    with Client(server.address, collection="page-search") as client:
        client.add(sample / "barra-rasa-basin.pdf", metadata={"organisation": "Survey", "year": 2019}, wait=False)
        for year, name in ((2021, "gravel"), (2021, "coffee-break"), (2022, "brick-wall")):
            client.add(sample / f"{name}.jpg", metadata={"organisation": "Museum", "year": year}, wait=False)
        client.settle()
        yield client
        client.delete_collection(client.collection)


def figure(archive, words):
    return next(own for own in archive.figures() if words in own.caption)


def shows(page, hits):
    """Waits until the cards are these hits, in their order."""
    ids = [hit.figure.id for hit in hits]
    script = "ids => [...document.querySelectorAll('.card')].map((card) => card.dataset.id).join() === ids.join()"
    page.wait_for_function(script, arg=ids)


def edges(outline):
    """Where an outline is drawn, as fractions of its picture."""
    inner, outer = outline.bounding_box(), outline.locator("..").bounding_box()
    x, y = (inner["x"] - outer["x"]) / outer["width"], (inner["y"] - outer["y"]) / outer["height"]
    return x, y, x + inner["width"] / outer["width"], y + inner["height"] / outer["height"]


def test_words_and_facets_make_a_link_that_can_be_shared(page, archive):
    open_view(page, archive, "search")
    expect(page.locator(".card-link")).to_have_count(12)
    page.keyboard.press("/")
    page.keyboard.type("seismic section\n")
    shows(page, archive.search("seismic section", limit=60))
    expect(page.locator(".card").first.locator("mark")).to_have_text(["Seismic", "section"])
    pictures_load(page, ".card img", 12)

    page.get_by_role("checkbox", name="Museum 3").check()
    expect(page.locator(".card")).to_have_count(3)
    expect(page.get_by_label("Year from")).to_have_attribute("placeholder", "2021")
    page.get_by_label("Year from").fill("2022")
    page.keyboard.press("Enter")
    expect(page.locator(".card .source")).to_have_text(["brick-wall.jpg"])

    colleague = page.context.new_page()
    colleague.goto(page.url)
    expect(colleague.locator(".card .source")).to_have_text(["brick-wall.jpg"])
    expect(colleague.get_by_role("searchbox")).to_have_value("seismic section")
    expect(colleague.get_by_role("checkbox", name="Museum")).to_be_checked()
    colleague.close()

    page.go_back()
    expect(page.locator(".card")).to_have_count(3)
    page.get_by_role("button", name="Remove Organisation: Museum").click()
    expect(page.locator(".card")).to_have_count(12)


def test_a_dropped_fragment_is_outlined_where_it_matched(page, archive):
    source = figure(archive, "Photomicrograph")
    whole = Image.open(io.BytesIO(archive.image(source.id)))
    whole.crop((whole.width // 2, 0, whole.width, whole.height // 2)).save(fragment := io.BytesIO(), "PNG")
    open_view(page, archive, "search")
    drop(page, "Search with this image", {"part.png": fragment.getvalue()})
    page.get_by_role("button", name="A part of one").click()
    shows(page, archive.search(image=fragment.getvalue(), region=(0, 0, 1, 1), limit=60))
    expect(page.locator(".card").first).to_have_attribute("data-id", source.id)
    assert edges(page.locator(".card .outline").first) == pytest.approx((0.5, 0, 1, 0.5), abs=0.04)
    assert archive.status().documents == 4
    page.reload()
    expect(page.get_by_text("This search needs its image")).to_be_visible()


def test_a_box_is_drawn_with_the_pointer_or_the_keys(page, archive):
    source = figure(archive, "Photomicrograph")
    open_view(page, archive, "search", figure=source.id)
    page.locator("dialog img[src^=blob]").wait_for()
    area = page.locator(".drawing").bounding_box()
    for share, then in ((0.7, page.mouse.down), (0.2, page.mouse.up)):
        page.mouse.move(area["x"] + share * area["width"], area["y"] + share * area["height"])
        then()
    page.get_by_role("button", name="Search this part").click()
    expect(page.locator(".card").first).to_have_attribute("data-id", source.id)
    assert edges(page.locator(".card .outline").first) == pytest.approx((0.2, 0.2, 0.7, 0.7), abs=0.04)

    page.locator(".card-link").first.click()
    assert edges(page.get_by_role("dialog").get_by_label("Where it matched")) == pytest.approx(
        (0.2, 0.2, 0.7, 0.7), abs=0.04
    )
    page.get_by_role("button", name="Select a part").press("Enter")
    for key in ("ArrowLeft", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("box=0.28,0.3,0.68,0.72"))


def test_results_are_marked_by_keyboard_and_searched_again(page, archive):
    hits = archive.search("map", limit=60)
    open_view(page, archive, "search", q="map")
    shows(page, hits)
    page.get_by_role("searchbox").press("ArrowDown")
    for key in ("b", "ArrowRight", "g", "ArrowRight", "g", "g"):
        page.keyboard.press(key)
    expect(page.locator(".feedback-bar")).to_contain_text("1 good, 1 bad")
    page.keyboard.press("r")
    again = archive.search("map", good=[hits[1].figure.id], bad=[hits[0].figure.id], limit=60)
    shows(page, again)
    page.reload()
    shows(page, again)
    expect(page.get_by_text("Marked: 1 good, 1 bad")).to_be_visible()


def test_a_figure_opens_with_its_caption_page_and_grains(page, archive, sample):
    section = figure(archive, "Photomicrograph")
    open_view(page, archive, "search")
    page.locator(".card-link", has_text="Figure 5.").press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Stratigraphic column of the basin fill.")
    page.keyboard.press("ArrowRight")
    expect(dialog.locator(".full-caption")).to_have_text(section.caption)

    dialog.get_by_role("button", name="Source page").click()
    pictures_load(page, "img[alt='Page 3']", 1)
    assert edges(dialog.get_by_label("The figure on its page")) == pytest.approx(section.box, abs=0.02)
    dialog.get_by_role("button", name="Grains").click()
    pictures_load(page, "img[alt*='grains outlined']", 1)
    expect(dialog.locator(".measures dd").first).to_have_text(f"{archive.segment(figure=section.id).count:,}")

    dialog.get_by_label("Add a label").fill("granite")
    page.keyboard.press("Enter")
    expect(page.locator(".card .tag")).to_have_text(["granite"])
    assert list(archive.figure(section.id).labels) == ["granite"]
    dialog.get_by_label("Remove granite").click()
    expect(page.locator(".card .tag")).to_have_count(0)
    with page.expect_download() as download:
        dialog.get_by_label("Download the document").click()
    assert download.value.path().read_bytes() == (sample / download.value.suggested_filename).read_bytes()

    page.keyboard.press("Escape")
    expect(page.locator(".card-link", has_text="Figure 6.")).to_be_focused()


def test_the_chart_counts_classes_by_year_and_organisation(page, archive):
    open_view(page, archive, "chart")
    expect(page.locator(".overall .tick")).to_have_text(["2019", "2020", "2021", "2022"])
    expect(page.locator(".panels .panel-head")).to_have_text(["Survey9 figures", "Museum3 figures"])
    heights = (
        "(columns) => columns.map((c) => [...c.children].reduce((sum, p) => sum + p.getBoundingClientRect().height, 0))"
    )
    drawn = page.locator(".overall .stack-of-parts").evaluate_all(heights)
    assert [height / drawn[-1] for height in drawn] == pytest.approx([9, 0, 2, 1], abs=0.05)
    page.locator(".panels").get_by_label("Seismic, 2019: 1 figure").click()
    expect(page.locator(".card .caption")).to_have_text([figure(archive, "Seismic").caption])


def test_loading_failing_and_finding_nothing_are_told_apart(page, archive):
    held = []
    page.route("**/*SearchService/Search", lambda route: held.append(route))
    open_view(page, archive, "search", q="map")
    expect(page.get_by_role("status", name="Loading")).to_be_visible()
    while not held:
        page.wait_for_timeout(10)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".card")).to_have_count(12)
    expect(page.get_by_role("checkbox", name="Museum")).to_be_visible()

    open_view(page, archive, "search", **{"from.year": "2050"})
    expect(page.get_by_text("No figure passes these filters")).to_be_visible()
    open_view(page, archive, "search", **{"from.year": "soon"})
    expect(page.get_by_role("alert")).to_contain_text("holds numbers")


def test_every_view_fits_a_narrow_screen(page, archive):
    page.set_viewport_size({"width": 340, "height": 700})
    open_view(page, archive, "search")
    page.get_by_role("button", name="Filters").click()
    page.get_by_role("checkbox", name="Museum").check()
    expect(page.locator(".card")).to_have_count(3)
    views = {
        "Search": ".card-link",
        "Documents": "tbody",
        "Label": ".labeller",
        "Classifiers": ".state-icon",
        "Chart": ".plot",
    }
    for name, content in views.items():
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        page.locator(content).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 340, name


def test_html_from_the_archive_appears_as_text(page, client):
    def html(name):
        return f'<img src=x onerror=alert(1)><b class="injected">{name}'

    metadata = {"organisation": html("organisation"), "<i class injected>": html("value"), "year": 2020}
    client.add(
        report("<b>dykes</b><img src=x>"), id="a", source=html("name"), metadata=metadata, labels=[html("label")]
    )
    [own] = client.figures()
    for view, fields, texts in (
        ("search", {"q": html("dykes")}, ["<b>dykes</b><img src=x>", html("name"), html("label"), html("value")]),
        ("search", {"figure": own.id}, [html("organisation"), "<i class injected>", "Add"]),
        ("search", {f"is.{html('field')}": "a"}, [f"There is no field '{html('field')}'"]),
        ("documents", {}, [html("name"), html("organisation")]),
        ("label", {}, [html("label")]),
        ("chart", {"by": "label"}, [html("label"), html("organisation")]),
    ):
        open_view(page, client, view, **fields)
        for text in texts:
            expect(page.locator("dialog" if "figure" in fields else "main")).to_contain_text(text)
        assert page.locator(".injected, [injected], b, img[src=x]").count() == 0


@pytest.fixture
def other_site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_another_sites_page_can_neither_read_nor_write(browser, url, other_site, archive):
    other, api = browser.new_page(), f"{url}/outcrop.v1"
    other.goto(other_site)
    known = figure(archive, "Seismic")
    script = """async ([api, collection, figure, id]) => {
        const tried = (promise) => promise.then(() => "done", () => "refused");
        const image = new Image();
        image.src = `${api}.FigureService/GetFigureImage?collection=${collection}&id=${figure}`;
        const headers = { "content-type": "application/json" };
        const remove = { method: "POST", body: JSON.stringify({ collection, id }) };
        await tried(fetch(`${api}.DocumentService/DeleteDocument`, { ...remove, mode: "no-cors" }));
        return Promise.all([
            tried(image.decode()),
            tried(fetch(`${api}.FigureService/ListFigures?collection=${collection}`)),
            tried(fetch(`${api}.DocumentService/DeleteDocument`, { ...remove, headers })),
        ]);
    }"""
    assert other.evaluate(script, [api, archive.collection, known.id, known.document_id]) == ["refused"] * 3
    assert archive.figure(known.id) == known
    other.close()

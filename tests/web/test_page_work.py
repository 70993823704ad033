"""Adding documents, labelling and training, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support import as_file, eventually, picture
from tests.web.support import add_tinted, drop, open_view, pictures_load, report

pytestmark = pytest.mark.slow


def labels(client):
    return {figure.document_id: list(figure.labels) for figure in client.figures() if figure.labels}


def test_dropped_files_show_their_progress_and_failures(page, client):
    page.goto("/#/documents")
    page.get_by_label("Collection").select_option("New collection…")
    page.get_by_label("Name").fill(client.collection)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Collection", exact=True)).to_have_value(client.collection)
    expect(page.get_by_text("No documents yet")).to_be_visible()
    page.get_by_label("Organisation").fill("Survey")
    page.get_by_label("Year").fill("1998")

    held = []
    page.route("**/*UploadDocument*report*", lambda route: held.append(route))
    drop(
        page,
        "Add to the archive",
        {"report.pdf": report("Dykes."), "cut.pdf": report("Sills.")[:900], ".DS_Store": b"1"},
    )
    good, bad = (page.locator(".upload-rows li", has_text=name) for name in ("report.pdf", "cut.pdf"))
    expect(bad).to_contain_text("cut short")
    expect(good).to_contain_text("Sending")
    held[0].abort()
    expect(good).to_contain_text("cannot be reached")
    page.unroute_all()
    good.get_by_role("button", name="Try again").click()
    expect(good).to_contain_text("1 figure")
    expect(page.locator(".uploads h2")).to_have_text("1 of 2 files added, 1 needs a look")
    assert client.document("report.pdf").metadata == {"organisation": "Survey", "year": 1998}

    page.get_by_label("Edit report.pdf").click()
    page.get_by_role("dialog").get_by_label("Year").fill("2001")
    page.keyboard.press("Enter")
    expect(page.locator("tbody")).to_contain_text("Survey2001")
    page.get_by_role("button", name="Failed (1)").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("cut short")
    page.get_by_label("Delete cut.pdf").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("Nothing has failed")).to_be_visible()
    assert [document.id for document in client.documents()] == ["report.pdf"]


def test_a_file_never_replaces_another_of_its_name_unasked(page, client):
    first, second, third = (as_file(picture(seed)) for seed in range(3))
    client.add(first, id="core.png")
    open_view(page, client, "search")

    def add(data, outcome):
        drop(page, "Add to the archive", {"core.png": data})
        expect(page.locator(".upload-rows li").last).to_contain_text(outcome)

    def stored():
        return {document.id: b"".join(client.download(document.id)) for document in client.documents()}

    add(first, "Already in the archive")
    add(second, "Another document has this name")
    assert stored() == {"core.png": first}
    page.get_by_role("button", name="Keep both").click()
    expect(page.locator(".uploads h2")).to_have_text("2 of 2 files added")
    add(third, "Another document has this name")
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator(".uploads h2")).to_have_text("3 of 3 files added")
    assert stored() == {"core.png": third, "core (2).png": second}


def test_a_folder_keeps_its_paths_and_long_lists_come_in_pages(page, client, tmp_path):
    client.create_collection(spaces=["clip@1"], ocr=False)
    for number in range(62):
        (folder := tmp_path / "wells" / f"well {number % 2}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number // 2}.png").write_bytes(as_file(picture(number, 64, 64)))
    open_view(page, client, "documents")
    devtools = page.context.new_cdp_session(page)  # only the browser itself can drag a folder
    data = {"items": [], "files": [str(tmp_path / "wells")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 400, "data": data})
    expect(page.locator(".uploads h2")).to_have_text("62 of 62 files added", timeout=180_000)
    assert client.document("wells/well 1/30.png").state == "ready"
    page.get_by_role("link", name="Search").click()
    pictures_load(page, ".card img", 60)
    page.get_by_role("button", name="Show more").click()
    pictures_load(page, ".card img", 62)
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_the_first_labels_are_given_by_keyboard(page, client):
    client.wait(add_tinted(client, None, 0, range(5)))
    kind = next(figure.subkind or figure.kind for figure in client.figures() if figure.document_id == "03.png")
    open_view(page, client, "label")
    expect(page.locator(".labeller")).to_be_focused()
    page.keyboard.type("nshale 1\n")
    for key in ("1", "1", "ArrowLeft", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    eventually(lambda: labels(client) == {"00.png": ["shale 1"], "01.png": ["shale 1"], "03.png": [kind]})

    page.route("**/SetLabels", lambda route: route.abort())
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".label-figure")).to_contain_text("04.png")
    page.unroute_all()
    page.keyboard.press("1")
    expect(page.get_by_text("Nothing more to look at")).to_be_visible()
    eventually(lambda: labels(client).get("04.png") == ["shale 1"])


def test_training_shows_its_mistakes_and_suggests_what_to_label(page, client):
    blue = "<b>blue</b>"
    ids = add_tinted(client, "red", 0, range(8)) + add_tinted(client, blue, 2, range(8, 16))
    client.wait(ids + add_tinted(client, "red", 2, [20]) + add_tinted(client, None, 0, [30, 31]))
    open_view(page, client, "train")
    page.get_by_role("button", name="New classifier").click()
    page.get_by_label("Name").fill("colour")
    page.get_by_label("Method").select_option("knn")
    page.get_by_role("button", name="Train", exact=True).click()
    page.locator(".matrix").wait_for()
    trained = client.classifier("colour")
    expect(page.locator(".measures dd").first).to_contain_text(f"{trained.evaluation.scores['accuracy']:.0%}")
    expect(page.locator(".matrix tbody th")).to_have_text([blue, "red"])
    expect(page.locator(".matrix tbody tr").last.locator(".cell")).to_have_text(["1", "8"])
    page.get_by_role("button", name=f"red taken for {blue}: 1 figure").press("Enter")
    expect(page.locator(".mistakes h2")).to_have_text(f"red, taken for {blue}")
    expect(page.locator(".mistakes .source")).to_have_text(["20.png"])
    pictures_load(page, ".mistakes img", 1)

    page.get_by_role("link", name="Label more").click()
    page.get_by_label("Kind").select_option("All kinds")
    page.get_by_role("button", name="Probably wrong").click()
    expect(page.locator(".label-figure")).to_contain_text("20.png")
    expect(page.locator(".labeller")).to_be_focused()
    page.keyboard.press("Enter")
    eventually(lambda: labels(client)["20.png"] == [blue])
    page.get_by_role("button", name="Unlabelled").click()
    expect(page.locator(".label-figure")).to_contain_text(client.suggest("colour")[0].figure.source)
    page.keyboard.type("22")
    eventually(lambda: [labels(client).get(name) for name in ("30.png", "31.png")] == [["red"]] * 2)

    page.get_by_role("link", name="Train again with these labels").click()
    page.get_by_role("button", name="Train again").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_label("Version")).to_have_value("2")
    assert client.classifier("colour").examples == 19
    page.get_by_label("Version").select_option("1")
    page.get_by_role("button", name="Use this version").click()
    expect(page.get_by_text("In use")).to_be_visible()
    assert client.classifier("colour").version == 1

"""The calls that exist for the page's sake."""

import base64
import io
from collections import Counter
from datetime import date

import numpy as np
import pytest
from PIL import Image

from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from tests.support import as_file, picture
from tests.web.support import add_tinted, post, report

OUTSIDER = {"outcrop-reader-groups": "sales"}


def test_a_reader_learns_nothing_of_fields_in_hidden_documents(url, client):
    client.add(as_file(picture(1)), id="open", metadata={"year": 2019, "issued": date(2019, 1, 1)})
    client.add(as_file(picture(2)), id="secret", metadata={"year": "unknown", "bid": 3.5}, readers=["board"])
    assert client.fields() == [("bid", "number"), ("issued", "time"), ("year", "number"), ("year", "text")]
    assert client.as_reader(["board"]).fields() == client.fields()
    outsider = client.as_reader(["sales"])
    assert outsider.fields() == [("issued", "time"), ("year", "number")]
    for field in ("bid", "never"):
        with pytest.raises(NotFound, match=rf"^There is no field '{field}'\.$"):
            list(outsider.count(field))

    first = post(url, "Figure/ListFields", collection=client.collection, pageSize=3).json
    rest = post(url, "Figure/ListFields", collection=client.collection, pageToken=first["nextPageToken"]).json
    assert rest == {"fields": [{"name": "year", "type": "text"}], "nextPageToken": ""}


def test_thumbnails_come_in_order_and_only_to_their_readers(url, client):
    client.add(as_file(picture(1)), id="open")
    client.add(as_file(picture(2)), id="secret", readers=["board"])
    shown, hidden = (figure.id for figure in client.figures())
    asked = {"collection": client.collection, "ids": [hidden, "absent", shown]}
    lines = post(url, "Figure/BatchGetThumbnails", **asked).lines
    assert [base64.b64decode(line["jpeg"]) for line in lines] == [
        client.image(i, thumbnail=True) for i in (hidden, shown)
    ]
    assert [line["figureId"] for line in post(url, "Figure/BatchGetThumbnails", OUTSIDER, **asked).lines] == [shown]
    assert post(url, "Figure/BatchGetThumbnails", ids=["a"] * 201).status == 400


def test_a_source_page_shows_the_figure_in_its_box(client):
    client.add(report("Dykes.", seed=3), id="a.pdf", readers=["board"])
    client.add(as_file(picture(1)), id="b.png")
    figure, photo = client.figures()
    page = Image.open(io.BytesIO(client.page_image(figure.id, long_side=400))).convert("RGB")
    assert page.size == (300, 400)
    cut = page.resize((224, 224), box=tuple(np.multiply(figure.box, page.size * 2)))
    assert np.abs(np.asarray(cut, float) - picture(3)).mean() < 8
    with pytest.raises(FailedPrecondition, match="PDF"):
        client.page_image(photo.id)
    with pytest.raises(InvalidArgument, match="4,000"):
        client.page_image(figure.id, long_side=10**6)
    with pytest.raises(NotFound):
        client.as_reader(["sales"]).page_image(figure.id)


def test_the_mistakes_are_those_that_the_matrix_counts(url, client):
    odd = add_tinted(client, "red", 2, [20], readers=["board"]) + add_tinted(client, "blue", 0, [21])
    client.wait(odd + add_tinted(client, "red", 0, range(6)) + add_tinted(client, "blue", 2, range(6, 12)))
    client.wait_for_job(client.train("colour", type="logistic"))
    named = {"collection": client.collection, "name": "colour"}
    classes = post(url, "Classification/GetClassifier", **named).json["classifier"]["evaluation"]["classes"]
    cells = {
        (r["label"], c["label"]): int(n)
        for r in classes
        for c, n in zip(classes, r["confusion"], strict=True)
        if r is not c
    }

    def mistakes(headers=(), **fields):
        return post(url, "Classification/ListMistakes", headers, **named, **fields).json["mistakes"]

    def documents(found):
        return {mistake["figure"]["documentId"] for mistake in found}

    assert Counter((m["label"], m["prediction"]["label"]) for m in mistakes()) == Counter(cells)
    assert documents(mistakes(label="red", takenFor="blue")) & set(odd) == {"20.png"}
    assert documents(mistakes(OUTSIDER)) & set(odd) == {"21.png"}
    confidences = [mistake["prediction"]["confidence"] for mistake in mistakes()]
    assert confidences == sorted(confidences, reverse=True)

import io
from datetime import UTC, date, datetime

import grpc
import numpy as np
import pytest
from PIL import Image

from outcrop.client import Client, Location
from outcrop.errors import InvalidArgument, NotFound, Superseded
from outcrop.v1 import documents_pb2 as pb
from outcrop.v1 import figures_pb2
from outcrop.v1.documents_pb2_grpc import DocumentServiceStub
from outcrop.v1.figures_pb2_grpc import FigureServiceStub
from tests.support import as_file, picture


def pages(*seeds):
    images = [Image.fromarray(picture(seed)) for seed in seeds]
    images[0].save(buffer := io.BytesIO(), "TIFF", save_all=True, append_images=images[1:])
    return buffer.getvalue()


def test_metadata_of_every_type_comes_back_as_it_went_in(quick):
    metadata = {
        "well": "007",
        "year": 2019,
        "depth": 0.0,
        "open": False,
        "drilled": date(1959, 3, 1),
        "seen": datetime(2020, 1, 2, 3, 4, tzinfo=UTC),
        "place": Location(-22.5, -40.25),
    }
    document = quick.add(file := as_file(picture(0)), id="dms/42 ç", source="a.png", metadata=metadata)
    assert (document.state, document.figure_count, document.metadata) == ("ready", 1, metadata)
    [figure] = quick.figures()
    assert (figure.document_id, figure.source, figure.page, figure.metadata) == ("dms/42 ç", "a.png", None, metadata)
    assert b"".join(quick.download(document.id)) == quick.image(figure.id) == file


def test_the_same_upload_again_changes_nothing(quick):
    first = quick.add(as_file(picture(0)), id="a", metadata={"year": 1})
    assert quick.add(as_file(picture(0)), id="a", metadata={"year": 1}) == first


def test_a_late_repeat_of_a_request_undoes_nothing(quick):
    quick.add(as_file(picture(0)), id="a", request_id="first")
    second = quick.add(as_file(picture(1)), id="a", request_id="second")
    assert quick.add(as_file(picture(0)), id="a", request_id="first").sha256 == second.sha256
    assert quick.delete("a", request_id="third")
    quick.add(as_file(picture(1)), id="a", request_id="second", wait=False)
    assert list(quick.documents()) == []


def test_a_write_can_require_a_revision(quick):
    revision = quick.add(as_file(picture(0)), id="a", if_revision=0).revision
    quick.update("a", metadata={"n": 1}, if_revision=revision)
    with pytest.raises(Superseded):
        quick.delete("a", if_revision=revision)


def test_a_replacement_keeps_ids_labels_readers_and_metadata_and_reports_lost_labels(quick):
    quick.add(pages(1, 2, 3), id="a", metadata={"year": 2019}, readers=["team"])
    one, two, three = (figure.id for figure in quick.figures())
    quick.set_labels({one: ["shale"], two: ["sand", "oil"]})

    replaced = quick.add(pages(4, 2), id="a")
    new, kept = quick.figures()
    assert (kept.id, kept.labels, new.labels) == (two, ["sand", "oil"], [])
    assert {hit.figure.id for hit in quick.search("rock")} == {new.id, two} and new.id not in (one, three)
    assert (replaced.readers, replaced.metadata) == (["team"], {"year": 2019})
    assert [(figure.id, figure.labels) for figure in replaced.lost_figures] == [(one, ["shale"])]

    assert quick.add(b"%PDF-1.4 broken", id="a").cause == "damaged"
    assert quick.add(pages(2, 1), id="a").lost_figures == []
    assert [(figure.id, figure.labels) for figure in quick.figures()] == [(two, ["sand", "oil"]), (one, ["shale"])]


def test_an_import_run_again_does_not_undo_a_correction(quick):
    quick.add(pages(1, 2), id="a", labels={None: ["shale"], 2: ["sand"]})
    first, second = quick.figures()
    assert (first.labels, second.labels) == (["shale"], ["sand"])
    quick.set_labels({first.id: ["marl"]})
    quick.add(pages(1, 2), id="a", labels={None: ["shale"], 2: ["sand"]})
    assert [figure.labels for figure in quick.figures()] == [["marl"], ["sand"]]


def test_a_delete_leaves_nothing_of_the_document_in_the_store(quick, server):
    quick.add(file := as_file(picture(77)), id="a", metadata={"secret": "Operation Kimberlite"})
    [figure] = quick.figures()
    assert quick.delete("a") and not quick.delete("a")
    assert quick.search("rock") == list(quick.figures()) == []
    with pytest.raises(NotFound):
        quick.image(figure.id)
    stored = [path.read_bytes() for path in (server.home / "store").rglob("*") if path.is_file()]
    assert file not in stored
    assert not any(b"Kimberlite" in content for content in stored)


def test_readers_see_only_their_documents_and_a_change_holds_at_once(quick):
    for name, readers in (("open", None), ("ours", ["Géo, Brasil"]), ("theirs", ["other"])):
        quick.add(as_file(picture(len(name) + ord(name[1]))), id=name, readers=readers)
    [hidden] = quick.figures({"document": "theirs"})
    person = quick.as_reader(["Géo, Brasil"])

    def seen(client):
        names = {document.id for document in client.documents()}
        assert (
            names == {f.document_id for f in client.figures()} == {h.figure.document_id for h in client.search("rock")}
        )
        assert client.status().figures == sum(count for _, count in client.count("kind")) == len(names)
        return names

    assert (seen(person), seen(quick.as_reader([]))) == ({"open", "ours"}, {"open"})
    for call in (
        lambda: person.document("theirs"),
        lambda: list(person.download("theirs")),
        lambda: person.image(hidden.id, thumbnail=True),
        lambda: person.search(figure=hidden.id),
        lambda: person.set_labels({hidden.id: ["x"]}),
        lambda: person.update("theirs", readers=[]),
        lambda: person.add(as_file(picture(9)), id="theirs"),
    ):
        with pytest.raises(NotFound):
            call()
    assert not person.delete("theirs")
    quick.update("ours", readers=["other"])
    quick.update("theirs", readers=[])
    assert seen(person) == {"open", "theirs"}


def test_collections_share_nothing(quick, server):
    quick.add(as_file(picture(0)), id="a")
    with Client(server.address, collection=f"{quick.collection[:50]}-2") as other:
        with pytest.raises(NotFound, match="no collection"):
            other.search("rock")
        other.create_collection()
        assert other.search("rock") == list(other.documents()) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"id": " "}, "id is empty"),
        ({"id": "a", "metadata": {"depth": float("nan")}}, "no finite number"),
        ({"id": "a", "metadata": {"a=b": 1}}, "equals sign"),
        ({"id": "a", "metadata": {"note": "x" * 5000}}, "limit is 4,096"),
        ({"id": "a", "metadata": {"place": Location(100, 0)}}, "latitude"),
        ({"id": "a", "metadata": {"wells": ["a"]}}, "no metadata value"),
        ({"id": "a", "labels": [""]}, "label is empty"),
        ({}, "give `id`"),
    ],
)
def test_a_wrong_header_is_refused_with_its_cause(quick, options, cause):
    with pytest.raises(InvalidArgument, match=cause):
        quick.add(b"x", **options)


def test_an_upload_that_breaks_off_replaces_nothing(quick):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("the disk went away")
            return super().read(10)

    before = quick.add(as_file(picture(0)), id="a")
    with pytest.raises(OSError, match="went away"):
        quick.add(Failing(as_file(picture(1))), id="a")
    assert quick.document("a") == before


def test_a_plain_grpc_client_sends_and_gets_20_mb_and_pages(quick, server):
    file = as_file(np.random.default_rng(0).integers(0, 256, (2600, 2600, 3), dtype=np.uint8), compress_level=0)
    assert len(file) > 20e6
    with grpc.insecure_channel(server.address) as channel:
        documents = DocumentServiceStub(channel)
        header = pb.UploadDocumentRequest(header={"collection": quick.collection, "id": "big"})
        documents.UploadDocument(iter([header, pb.UploadDocumentRequest(chunk=file)]))
        quick.add(pages(1, 2), id="small")
        quick.wait(["big"])
        request, figures = (
            figures_pb2.ListFiguresRequest(collection=quick.collection, page_size=2),
            FigureServiceStub(channel),
        )
        first = figures.ListFigures(request)
        request.page_token = first.next_page_token
        last = figures.ListFigures(request)
        assert [(f.document_id, f.page) for f in (*first.figures, *last.figures)] == [
            ("big", 0),
            ("small", 1),
            ("small", 2),
        ]
        assert not last.next_page_token
        image = figures.GetFigureImage(
            figures_pb2.GetFigureImageRequest(collection=quick.collection, id=first.figures[0].id)
        )
        assert b"".join(part.chunk for part in image) == file
        request.page_token = "nonsense"
        with pytest.raises(grpc.RpcError) as refused:
            figures.ListFigures(request)
        assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT

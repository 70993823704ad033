"""What the Qdrant server driver puts on the wire."""

import ssl

import numpy as np
import pytest
import trustme

from outcrop.errors import FailedPrecondition, InvalidArgument, Unavailable
from outcrop.search.index import server
from outcrop.search.index.connection import connect_index
from outcrop.search.index.contract import Point, Shape, payload_of
from outcrop.store.facets import Facets
from outcrop.store.log import Cursor
from tests.search.qdrant import MockQdrant

KEY = "a-key-that-no-message-may-hold"
SHAPES = {"one": Shape(4, False, False), "many": Shape(4, True, False)}
PAYLOAD = payload_of(Facets(["kind=map"], {"number:year": 2000}, {"place:well": (1, 2)})) | {"spans": ""}
POINTS = [Point(n, {"one": np.ones(4), "many": np.ones((2, 4))}, {}, PAYLOAD) for n in range(5)]


@pytest.fixture
def secured(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("OUTCROP_QDRANT_CA", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("OUTCROP_QDRANT_KEY", KEY)
    with MockQdrant(KEY, tls) as running:
        yield running


def test_the_key_shards_replicas_and_payload_indexes_arrive_over_tls(secured, monkeypatch):
    monkeypatch.setenv("OUTCROP_QDRANT_SHARDS", "6")
    monkeypatch.setenv("OUTCROP_QDRANT_REPLICAS", "2")
    monkeypatch.setattr(server, "_REQUEST_NUMBERS", 30)
    index = connect_index(secured.url, "store")
    index.upsert("u", POINTS, SHAPES)
    index.save_cursor(Cursor(1, "t"))
    assert {sent.key for sent in secured.sent} == {KEY}
    created = {
        s.collection: (s.body["shard_number"], s.body["replication_factor"]) for s in secured.sent if s.call == "PUT"
    }
    assert created == {"outcrop-store.u": (6, 2), "outcrop-store.cursor": (1, 2)}
    own = [sent for sent in secured.sent if sent.collection == "outcrop-store.u"]
    assert sorted(s.body["field_schema"] for s in own if s.call == "PUT /index") == ["float", "geo", "keyword"]
    assert [s.body["vectors"] for s in own if s.call == "PATCH"] == [{"many": {"memory": "cold"}}]
    # The points come last, since a graph is built only for the payload indexes that exist by then.
    assert [(s.call, len(s.body["points"])) for s in own[-3:]] == [("PUT /points", n) for n in (2, 2, 1)]
    assert own[-1].query == {"wait": "true", "ordering": "medium"}


def test_an_unknown_authority_gets_no_key(secured, monkeypatch):
    monkeypatch.delenv("OUTCROP_QDRANT_CA")
    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
        connect_index(secured.url, "store").load_cursor()
    assert not secured.sent


def test_a_wrong_key_and_an_outage_are_explained(secured, monkeypatch):
    monkeypatch.setenv("OUTCROP_QDRANT_KEY", f"{KEY}-wrong")
    index = connect_index(secured.url, "store")
    with pytest.raises(FailedPrecondition, match="OUTCROP_QDRANT_KEY") as raised:
        index.load_cursor()
    assert KEY not in str(raised.value)
    secured.down = True
    with pytest.raises(Unavailable, match="503"):
        index.load_cursor()


@pytest.mark.parametrize(
    ("variable", "value"), [("SHARDS", "0"), ("REPLICAS", "two"), ("CA", __file__), ("KEY", "a\nb"), ("URL", "")]
)
def test_a_bad_setting_is_named(secured, monkeypatch, variable, value):
    monkeypatch.setenv(f"OUTCROP_QDRANT_{variable}", value)
    with pytest.raises(InvalidArgument, match=f"OUTCROP_QDRANT_{variable}"):
        connect_index(secured.url.removeprefix("https://" * (variable == "URL")), "store")


def test_another_archive_on_the_server_is_left_alone(qdrant):
    first, second = connect_index(qdrant.url, "a"), connect_index(qdrant.url, "ab")
    second.upsert("u", POINTS, SHAPES)
    first.clear()
    assert (first.collections(), second.collections()) == (set(), {"u"})

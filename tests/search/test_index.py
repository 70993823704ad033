"""One contract for every driver, and filters that mean the same in the index as in the catalogue.

Set OUTCROP_TEST_QDRANT_URL to run it on a Qdrant server too.
"""

import os
import random
from datetime import date

import numpy as np
import pytest
from qdrant_client import QdrantClient

from outcrop.client import Between, Location, MapBox, Near, Not
from outcrop.client.where import conditions
from outcrop.gateway.filters import clauses
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.search.follower import Follower
from outcrop.search.index import edge
from outcrop.search.index.connection import connect_index
from outcrop.search.index.contract import WORDS, Point, Selection, Shape
from outcrop.search.index.server import ServerIndex
from outcrop.store.blobs import Blobs, pack, token
from outcrop.store.catalogue import Catalogue
from outcrop.store.log import Cursor
from outcrop.store.records import COLLECTION
from outcrop.v1.resources_pb2 import Embedding
from outcrop.values import to_message
from outcrop.vectors import unit

pytestmark = pytest.mark.filterwarnings("ignore:.*no effect")
SHAPES = {"one": Shape(4, False, False), "many": Shape(4, True, False), "far": Shape(4, False, True)}
AXES = np.eye(4, dtype=np.float32)
URL = os.environ.get("OUTCROP_TEST_QDRANT_URL")


@pytest.fixture(params=["edge", "memory", "mock", *(["server"] if URL else [])])
def index(request, tmp_path):
    if request.param == "edge":
        opened = edge.EdgeIndex(tmp_path / "index")
    elif request.param == "mock":
        opened = connect_index(request.getfixturevalue("qdrant").url, token())
    else:
        opened = ServerIndex(QdrantClient(URL if request.param == "server" else ":memory:"), f"test-{token()}")
    yield opened
    opened.clear()
    opened.close()


def fill(index, uid="u"):
    ids = [1, 2, 2**64 - 1]
    points = [
        Point(i, {"one": AXES[n], "many": AXES[n : n + 2], "far": AXES[0] * n}, {7: 1.0, 100 + n: 1.0}, {"n": n})
        for n, i in enumerate(ids)
    ]
    index.upsert(uid, points, SHAPES)
    return ids


def test_each_kind_of_vector_ranks_as_it_should(index):
    a, b, c = fill(index)
    query = np.array([0.1, 0.5, 0.3, 0.9], np.float32)
    assert index.nearest("u", "one", query, Selection(), 2) == pytest.approx({b: 0.5, c: 0.3}, abs=0.01)
    assert list(index.nearest("u", "many", query[None], Selection(), 1)) == [c]
    assert index.nearest("u", "far", AXES[0] * 4, Selection(), 2) == pytest.approx({c: 2, b: 3}, abs=0.01)
    by_words = index.nearest("u", WORDS, {7: 1.0, 101: 1.0}, Selection(), 3)
    assert next(iter(by_words)) == b
    assert by_words[b] > 5 * by_words[a]  # a rare word outweighs one that all have
    assert list(index.nearest("u", "one", query, Selection(only=[a, c], without=[c]), 5)) == [a]


def test_writes_can_be_repeated_and_undone(index):
    fill(index, "other")
    fill(index)
    a, b, c = fill(index)
    index.overwrite_payloads("u", {a: {"n": 9}})
    index.delete("u", Selection(only=[b]))
    assert index.read_field("u", [a, b, c], "n") == {a: 9, c: 2}
    index.drop_vectors("u", "many")
    assert index.vector_names("u") == {"one", "far"}
    assert index.nearest("u", "many", AXES[:1], Selection(), 5) == {}
    index.drop("u")
    assert index.nearest("u", "one", AXES[0], Selection(), 5) == index.read_field("u", [a], "n") == {}
    assert len(index.nearest("other", "one", AXES[0], Selection(), 5)) == 3


def test_points_are_listed_in_order_and_by_their_vectors(index):
    a, b, c = fill(index)
    index.upsert("u", [Point(b, {"one": AXES[0]}, {}, {})], SHAPES)
    assert index.collections() == {"u"}
    assert index.ids("u", Selection(), 2) == [a, b]
    assert index.ids("u", Selection(), 2, start=b) == [b, c]
    assert index.ids("u", Selection(with_vector="many"), 9) == [a, c]
    assert index.ids("u", Selection(with_vector="none"), 9) == index.ids("none", Selection(), 9) == []


def test_the_cursor_is_kept_until_the_index_is_cleared(index):
    assert index.load_cursor() == Cursor()
    fill(index)
    index.save_cursor(Cursor(4, "s"))
    index.save_cursor(Cursor(5, "t"), Cursor(4, "s"))
    assert index.load_cursor() == index.saved_cursor() == Cursor(5, "t")
    index.clear()
    assert index.saved_cursor() is None
    assert index.load_cursor() == Cursor()
    assert index.vector_names("u") == set()


def test_quantised_segments_find_what_exact_search_does(tmp_path, monkeypatch):
    monkeypatch.setattr(edge, "_SEGMENT_POINTS", 100)
    index, vectors = edge.EdgeIndex(tmp_path / "index"), unit(np.random.default_rng(0).normal(0.3, 1, (2500, 512)))
    index.upsert("u", [Point(n, {"v": v}, {}, {}) for n, v in enumerate(vectors)], {"v": Shape(512, False, False)})
    index.maintain()
    assert index._shards["u"].points.info().indexed_vectors_count >= len(vectors)
    exact = np.argsort(-vectors[:20] @ vectors.T)[:, :10]
    found = [index.nearest("u", "v", vector, Selection(), 10) for vector in vectors[:20]]
    assert np.mean([len(set(e) & set(f)) / 10 for e, f in zip(exact.tolist(), found, strict=True)]) >= 0.95
    index.close()


def facts(n):
    return {
        "year": 2000 + n % 7,
        "odd.name[0]": "abc"[n % 3],
        "drilled": date(2019 + n % 2, 1 + n % 12, 1 + n % 28),
        "place": Location(n * 2 - 30, (170 + n + 180) % 360 - 180),
        **({"open": n % 4 == 0} if n % 2 == 0 else {}),
    }


TESTS = [
    ("year", 2003, lambda f: f["year"] == 2003),
    ("year", ["2001", 2005.0], lambda f: f["year"] in (2001, 2005)),
    ("Year", Between(2002, 2004, exclude_min=True), lambda f: 2002 < f["year"] <= 2004),
    ("odd.name[0]", ["a", "c"], lambda f: f["odd.name[0]"] != "b"),
    ("drilled", "2020", lambda f: f["drilled"].year == 2020),
    ("drilled", Between(max="2019-05"), lambda f: f["drilled"] < date(2019, 6, 1)),
    ("drilled", Between(date(2020, 4, 4), exclude_min=True), lambda f: f["drilled"] > date(2020, 4, 4)),
    ("open", "true", lambda f: f.get("open") is True),
    ("place", MapBox(-20, 175, 0, -170), lambda f: -20 <= f["place"].latitude <= 0),
    ("place", Near(0, -175, 600), lambda f: abs(f["place"].latitude) <= 4),
]


def test_filters_mean_the_same_in_the_index_and_the_catalogue(index, tmp_path):
    blobs = Blobs(tmp_path / "store")
    catalogue, collection = Catalogue(blobs, tmp_path / "mirror"), CollectionRecord(uid="u", collection={"name": "a"})
    catalogue.write_item("", COLLECTION, "a", lambda _: collection.SerializeToString())
    with pack(blobs, "vectors") as vectors:
        span = vectors.add(Embedding(values=[1, 0, 0, 0], dimension=4).SerializeToString())
    for n in range(30):

        def change(record, n=n):
            record.figures.add(figure={"id": f"{n:016x}"}, embeddings={"v": span})
            for name, value in facts(n).items():
                record.document.metadata[name].CopyFrom(to_message(value))

        catalogue.write_document(collection, f"{n:02d}", change)
    follower, chance = Follower(blobs, index), random.Random(0)
    follower.start()
    follower.wait_for(catalogue.sequence, lambda: True)
    follower.stop()

    singles = [[(*test, negate)] for test in TESTS for negate in (False, True)]
    for tests in singles + [[*chance.choice(singles), *chance.choice(singles)] for _ in range(20)]:
        expected = [n for n in range(30) if all(holds(facts(n)) != negate for _, _, holds, negate in tests)]
        where = [(field, Not(test) if negate else test) for field, test, _, negate in tests]
        with catalogue.view() as view:
            checked = clauses(view, "u", conditions(where), None)
            assert [int(f.record.figure.id, 16) for f in view.figures("u", checked)] == expected, where
        assert sorted(index.nearest("u", "v", AXES[0], Selection(checked), 100)) == expected, where

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from outcrop.errors import NotFound
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.store.blobs import Blobs
from outcrop.store.catalogue import Catalogue
from outcrop.store.records import COLLECTION

ARCHIVE = CollectionRecord(uid="u1", collection={"name": "a"}, generation=1)


def open_catalogue(folder, mirror="mirror"):
    catalogue = Catalogue(Blobs(folder / "store"), folder / mirror / "catalogue.sqlite")
    catalogue.write_item("", COLLECTION, "a", lambda old: old or ARCHIVE.SerializeToString())
    return catalogue


def count_up(record):
    record.deleted = False
    record.document.state = "DOCUMENT_STATE_READY"
    record.document.metadata["n"].integer += 1


def counted(catalogue):
    with catalogue.view() as view:
        return {record.document.id: record.document.metadata["n"].integer for record in view.documents("u1", None)}


def test_writers_on_several_catalogues_lose_no_update_and_leave_one_record_each(tmp_path):
    catalogues = [open_catalogue(tmp_path, name) for name in "xy"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: catalogues[n % 2].write_document(ARCHIVE, f"d{n % 3}", count_up), range(60)))
    for catalogue in (*catalogues, open_catalogue(tmp_path, "new")):
        assert counted(catalogue) == {"d0": 20, "d1": 20, "d2": 20}
    assert sum(path.is_file() for path in (tmp_path / "store/collections").rglob("*")) == 3


def test_a_write_that_changes_nothing_makes_no_revision(tmp_path):
    catalogue = open_catalogue(tmp_path)
    catalogue.write_document(ARCHIVE, "d", count_up)
    before = catalogue.sequence
    assert catalogue.write_document(ARCHIVE, "d", lambda record: None).document.revision == 1
    assert catalogue.sequence == before


def test_a_damaged_mirror_or_one_of_another_history_is_made_again(tmp_path):
    catalogue = open_catalogue(tmp_path)
    catalogue.write_document(ARCHIVE, "old", count_up)
    shutil.copytree(tmp_path / "store", tmp_path / "backup/store")
    catalogue.write_document(ARCHIVE, "after the backup", count_up)
    catalogue.close()
    open_catalogue(tmp_path / "backup").write_document(ARCHIVE, "elsewhere", count_up)
    shutil.rmtree(tmp_path / "store")
    shutil.copytree(tmp_path / "backup/store", tmp_path / "store")
    catalogue = open_catalogue(tmp_path)
    assert counted(catalogue) == {"old": 1, "elsewhere": 1}
    catalogue.close()
    (tmp_path / "mirror/catalogue.sqlite").write_bytes(b"damaged" * 1000)
    assert counted(open_catalogue(tmp_path)) == {"old": 1, "elsewhere": 1}


def test_a_deleted_collection_takes_no_write_and_a_crash_leaves_none_of_it(tmp_path, monkeypatch):
    catalogue = open_catalogue(tmp_path)
    catalogue.write_document(ARCHIVE, "d", count_up)
    monkeypatch.setattr(catalogue, "_sweep", lambda keys: None)
    catalogue.write_item("", COLLECTION, "a", lambda _: None)
    with pytest.raises(NotFound):
        catalogue.write_document(ARCHIVE, "late", count_up)
    catalogue.close()
    assert counted(Catalogue(Blobs(tmp_path / "store"), tmp_path / "mirror/catalogue.sqlite")) == {}
    assert not (tmp_path / "store/collections/u1").exists()

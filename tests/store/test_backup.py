"""Backups of a store that changes under them, and files that a restore must refuse."""

import gzip
import io
import json
import random
import tarfile

import pytest

from outcrop.backup import restore as restoring
from outcrop.backup import take
from outcrop.backup.restore import restore
from outcrop.backup.take import Backup
from outcrop.errors import FailedPrecondition
from outcrop.internal.v1.store_pb2 import CollectionRecord
from outcrop.internal.v1.training_pb2 import ClassifierRecord, VersionRecord
from outcrop.store.blobs import FORMAT_VERSION, Blobs, pack, store_place, token
from outcrop.store.catalogue import Catalogue
from outcrop.store.classifiers import read_model, version_folder, write_version
from outcrop.store.folder import Folder
from outcrop.store.inventory import all_documents, all_items, document_objects
from outcrop.store.records import COLLECTION, document_folder, source_span

A, B = (CollectionRecord(uid=f"u{name}", collection={"name": name}) for name in "ab")


def opened(place, folder):
    return Catalogue(Blobs(place), folder / token() / "catalogue.sqlite")


def put(catalogue, collection, name, text):
    """An upload whose file and thumbnail are both `text`. None deletes the document."""

    def change(record):
        record.deleted, record.folder = text is None, ""
        del record.figures[:]
        if text is not None:
            record.folder, record.document.size_bytes = f"{document_folder(collection.uid, name)}{token()}/", len(text)
            catalogue.blobs.create(source_span(record).key, text)
            with pack(catalogue.blobs, f"{record.folder}pictures") as pictures:
                record.figures.add(figure={"id": token(), "labels": [name]}, thumbnail=pictures.add(text))

    catalogue.write_document(collection, name, change)


def train(catalogue, version):
    """Replaces the classifier's former version."""
    write_version(catalogue.blobs, A.uid, VersionRecord(classifier={"name": "c", "version": version}), b"%d" % version)
    catalogue.write_item(A.uid, "classifier", "c", lambda _: ClassifierRecord(versions=[version]).SerializeToString())
    catalogue.blobs.delete(version_folder(A.uid, "c", version - 1))


def contents(catalogue, collection):
    found = {}
    for record in (record for batch in all_documents(catalogue, collection.uid) for record in batch):
        found[record.document.id] = text = None if record.deleted else catalogue.blobs.read(source_span(record).key)
        assert [catalogue.blobs.read_span(figure.thumbnail) for figure in record.figures] == [text] * bool(text)
    return found


def filled(place, folder):
    catalogue = opened(place, folder)
    for collection in (A, B):
        catalogue.write_item("", COLLECTION, collection.collection.name, lambda _, c=collection: c.SerializeToString())
        for number in range(6):
            put(catalogue, collection, f"d{number}", b"first")
    put(catalogue, A, "deleted", b"secret")
    put(catalogue, A, "deleted", None)
    catalogue.write_item("", "key", "k", lambda _: b"hash")
    train(catalogue, 1)
    return catalogue


@pytest.fixture
def catalogue(tmp_path):
    return filled(tmp_path / "store", tmp_path)


def backup_of(catalogue):
    return b"".join(Backup(catalogue).parts())


def restored(data, folder):
    restore(io.BytesIO(data), Folder(folder / "restored"))
    return opened(folder / "restored", folder)


@pytest.mark.parametrize("seed", range(6))
def test_a_backup_under_changes_holds_a_state_no_older_than_its_start(catalogue, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(take, "_ENTRY_CHANGES", 4)
    chance, history = random.Random(seed), {name: [text] for name, text in contents(catalogue, A).items()}
    versions, data = [1], b""
    for part in Backup(catalogue).parts():
        data += part
        if chance.random() < 0.3:
            name = chance.choice(sorted(history))
            history[name].append(chance.choice([None, token().encode(), token().encode()]))
            put(catalogue, A, name, history[name][-1])
        if chance.random() < 0.1:
            versions.append(len(versions) + 1)
            train(catalogue, versions[-1])
        if seed % 2 and b"collections/ub/" in part:
            catalogue.write_item("", COLLECTION, "b", lambda _: None)
    copy = restored(data, tmp_path)
    found = contents(copy, A)
    assert all(found[name] in texts for name, texts in history.items())
    assert len(contents(copy, B)) == len(list(copy.blobs.list("collections/ub/"))) // 3 == (0 if seed % 2 else 6)
    with copy.view() as view:
        [version] = ClassifierRecord.FromString(view.item(A.uid, "classifier", "c")).versions
    assert read_model(copy.blobs, A.uid, "c", version) == b"%d" % version
    assert len(list(copy.blobs.list("collections/ua/classifiers/"))) == 2
    put(copy, A, "new", b"later")


@pytest.mark.slow
def test_a_backup_goes_from_a_bucket_to_a_folder_and_back(s3, tmp_path, monkeypatch):
    def bucket():
        for name, value in s3.variables(token()).items():
            monkeypatch.setenv(name, value)
        return store_place(tmp_path)

    monkeypatch.setattr(take, "_AHEAD_BYTES", 1 << 20)
    first = filled(bucket(), tmp_path)
    put(first, A, "large", random.Random(0).randbytes(5 << 20))
    restore(io.BytesIO(backup_of(restored(backup_of(first), tmp_path))), place := bucket())
    last = opened(place, tmp_path)
    assert (contents(last, A), all_items(last)) == (contents(first, A), all_items(first))
    with pytest.raises(FailedPrecondition, match="not empty"):
        restore(io.BytesIO(backup_of(first)), place)


def test_the_file_is_a_plain_tar_with_a_short_log_and_nothing_deleted(catalogue, tmp_path):
    data = backup_of(catalogue)
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        assert sum("/log/" in name for name in tar.getnames()) == 3 < catalogue.sequence
    assert b"secret" not in data
    Blobs(tmp_path / "restored")  # a store that was only opened is empty
    copy = restored(gzip.compress(data), tmp_path)
    assert (contents(copy, A), all_items(copy)) == (contents(catalogue, A), all_items(catalogue))
    assert copy.blobs.id != catalogue.blobs.id


def test_what_the_store_has_lost_is_named_and_the_rest_is_kept(catalogue, tmp_path):
    with catalogue.view() as view:
        catalogue.blobs.delete(min(document_objects(view.document(A.uid, "d2", with_figures=True))))
    catalogue.blobs.delete(version_folder(A.uid, "c", 1))
    parts = list(Backup(catalogue).parts())
    document, classifier = (part for part in parts if not isinstance(part, bytes))
    assert (document.collection, document.document_id) == ("a", "d2")
    assert "version 1 of the classifier c" in classifier.problem
    assert len(contents(restored(b"".join(p for p in parts if isinstance(p, bytes)), tmp_path), B)) == 6


def refused(data, folder, words):
    with pytest.raises(FailedPrecondition, match=words):
        restored(data, folder)
    assert not list(Folder(folder / "restored").list(""))


def test_a_file_that_is_cut_or_changed_anywhere_is_refused_and_leaves_nothing(catalogue, tmp_path):
    data, chance = backup_of(catalogue), random.Random(0)
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        members = tar.getmembers()
    for member in (members[0], *chance.sample(members, 4), members[-1]):
        for at in (member.offset, member.offset + 9, member.offset_data + member.size // 2):
            refused(data[:at], tmp_path, "damaged|no backup")
            refused(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], tmp_path, "damaged|no backup")
    refused(data[: members[3].offset] + data[members[4].offset :], tmp_path, "checksum")
    refused(data[: members[4].offset] + data[members[3].offset :], tmp_path, "clash")
    refused(gzip.compress(data)[:-200], tmp_path, "damaged")


def tar_of(version, name, kind=tarfile.REGTYPE):
    text, file = json.dumps({"version": version}).encode(), io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        first, second = tarfile.TarInfo("store/format.json"), tarfile.TarInfo(name)
        first.size, second.type, second.linkname = len(text), kind, "../elsewhere"
        tar.addfile(first, io.BytesIO(text))
        tar.addfile(second, io.BytesIO())
    return file.getvalue()


def test_unsafe_members_and_a_newer_format_are_refused(tmp_path):
    for name in (
        "store/log/../../x",
        str(tmp_path / "x"),
        "../x",
        "store/restoring",
        "log/1",
        "store/log/" + "x" * 300,
    ):
        refused(tar_of(FORMAT_VERSION, name), tmp_path, "which no backup does")
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        refused(tar_of(FORMAT_VERSION, "store/log/x", kind), tmp_path, "which no backup does")
    refused(tar_of(FORMAT_VERSION + 1, "store/log/x"), tmp_path, "Upgrade")
    assert [path.name for path in tmp_path.iterdir()] == ["restored"]


def test_a_store_with_anything_in_it_is_left_alone(catalogue, tmp_path):
    before = contents(catalogue, A)
    with pytest.raises(FailedPrecondition, match="not empty"):
        restore(io.BytesIO(backup_of(catalogue)), Folder(tmp_path / "store"))
    assert contents(opened(tmp_path / "store", tmp_path), A) == before


def test_an_interrupted_restore_is_no_archive_and_can_be_run_again(catalogue, tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    data = backup_of(catalogue)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(restoring, "new_format", interrupt)  # at its very last step
        restored(data, tmp_path)
    with pytest.raises(FailedPrecondition, match="outcrop restore"):
        Blobs(tmp_path / "restored")
    assert contents(restored(data, tmp_path), A) == contents(catalogue, A)

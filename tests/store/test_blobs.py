"""One contract, on a folder and on a real S3 server."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.internal.v1.store_pb2 import DocumentChange, DocumentRecord, LogEntry, Span
from outcrop.store.blobs import CHUNK_BYTES, FORMAT_VERSION, Blobs, open_store, pack, token
from outcrop.store.log import Log


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.slow)])
def blobs(request, tmp_path, monkeypatch):
    in_folder = {"OUTCROP_STORE": str(tmp_path / "elsewhere")}
    variables = in_folder if request.param == "folder" else request.getfixturevalue("s3").variables(f"a/{token()}")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return open_store(tmp_path)


def keys(blobs, folder):
    return [found.key for found in blobs.list(folder)]


def test_the_setting_names_the_store_and_it_keeps_its_id(blobs, tmp_path):
    assert open_store(tmp_path / "another home").id == blobs.id
    assert not (tmp_path / "store").exists()


def test_of_many_writers_one_wins_even_if_they_write_the_same(blobs):
    def attempt(number):
        try:
            blobs.create(f"a/{number // 8}", b"%d" % (number % 2))
        except FileExistsError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        winners = [number for number in pool.map(attempt, range(80)) if number is not None]
    assert [number // 8 for number in winners] == list(range(10))
    assert [blobs.read(f"a/{number // 8}") for number in winners] == [b"%d" % (number % 2) for number in winners]


@pytest.mark.parametrize("size", [0, 5, 8 * CHUNK_BYTES, 9 * CHUNK_BYTES + 1])
def test_a_draft_becomes_an_object_once_and_is_read_in_every_way(blobs, size):
    data = random.Random(0).randbytes(size)
    with blobs.draft() as draft:
        draft.write(data)
        blobs.publish(draft, "a/b")
        with pytest.raises(FileExistsError):
            blobs.publish(draft, "a/b")
    assert blobs.read("a/b") == data
    with blobs.as_file("a/b") as path:
        assert path.read_bytes() == data
    for offset, length in [(0, size), (1, 3), (2, 0), (3, size), (size, 9), (size + 9, 9)]:
        chunks = list(blobs.chunks(Span(key="a/b", offset=offset, length=length)))
        assert b"".join(chunks) == data[offset : offset + length]
        assert all(0 < len(chunk) <= CHUNK_BYTES for chunk in chunks)


def test_a_missing_key_is_not_found_and_a_bad_one_is_refused(blobs):
    span = Span(key="a/b", length=1)
    for read in (blobs.read_span, lambda _: blobs.read("a/b"), lambda _: blobs.as_file("a/b").__enter__()):
        with pytest.raises(FileNotFoundError):
            read(span)
    with pytest.raises(FileNotFoundError):
        list(blobs.read_spans([span]))
    with pytest.raises(InvalidArgument):
        blobs.create("../x", b"")


def test_a_folder_is_listed_and_deleted_without_its_namesakes(blobs):
    for key in ("a/b/1", "a/b/c/2", "a/bc", "a/b-1/3"):
        blobs.create(key, key.encode())
    assert sorted(keys(blobs, "a/")) == ["a/b-1/3", "a/b/1", "a/b/c/2", "a/bc"]
    assert [found.size for found in blobs.list("a/b/")] == [5, 7]
    for key in ("a/b/", "a/b/", "a/bc", "a/bc", "none/"):
        blobs.delete(key)
    assert keys(blobs, "a/") == ["a/b-1/3"]
    assert keys(blobs, "none/") == []


def test_spans_come_in_the_order_asked(blobs):
    chance, stored = random.Random(0), []
    for _ in range(3):
        with pack(blobs, "pack") as packed:
            stored += [(packed.add(data := chance.randbytes(chance.randrange(90_000))), data) for _ in range(30)]
    for asked in (stored, stored[::2], chance.choices(stored, k=60), []):
        assert list(blobs.read_spans(span for span, _ in asked)) == [data for _, data in asked]


def test_the_log_is_read_in_order_and_a_look_at_its_end_is_one_read(blobs, monkeypatch):
    log = Log(blobs)
    for number in range(1, 41):
        log.append(number, LogEntry(token=str(number)))
    seen = []
    for cursor, _ in log.after(0):
        seen.append(cursor.token)
        if cursor.sequence == 40:  # after its absence was read ahead
            log.append(41, LogEntry(token="41"))
    assert seen == [str(number) for number in range(1, 42)]
    read, reads = blobs.read, []
    monkeypatch.setattr(blobs, "read", lambda key: reads.append(key) or read(key))
    assert next(log.after(41), None) is None
    assert next(log.after(3))[0].sequence == 4
    assert len(reads) == 2


def test_a_replay_reaches_the_entry_that_replaced_a_record_under_it(blobs):
    log = Log(blobs)
    log.append(1, LogEntry(documents=[DocumentChange(collection_uid="u", record_key="gone")]))
    replay = log.replay(0)
    assert next(replay)[2] == []
    blobs.create("next", DocumentRecord(key="next").SerializeToString())
    log.append(2, LogEntry(documents=[DocumentChange(collection_uid="u", record_key="next")]))
    assert [records for _, _, records in replay] == [[("u", DocumentRecord(key="next"))]]


def test_an_object_and_its_new_folders_are_synced_before_it_is_acknowledged(tmp_path, monkeypatch):
    blobs, synced = Blobs(tmp_path), set()
    monkeypatch.setattr("outcrop.store.folder._sync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    blobs.create("a/b/c", b"x")
    assert synced == {(tmp_path / name).stat().st_ino for name in ("", "a", "a/b", "a/b/c")}


@pytest.mark.parametrize("key", ["", "/", "../x", "a/../../x", "/etc/x", "a//b"])
def test_a_key_cannot_leave_the_store(tmp_path, key):
    with pytest.raises(InvalidArgument):
        Blobs(tmp_path).read(key)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "format.json").write_text(json.dumps({"version": FORMAT_VERSION + 1}))
    with pytest.raises(FailedPrecondition, match="Upgrade"):
        Blobs(tmp_path)

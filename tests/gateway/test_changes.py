"""Following changes, and retrying and cancelling."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from tests.support import as_file, picture


def test_a_cursor_gives_each_changed_document_once_as_it_is_now(quick):
    for name in "abc":
        quick.add(as_file(picture(0)), id=name)
    first = list(quick.changes())
    assert [(change.id, change.document.state) for change in first] == [(name, "ready") for name in "abc"]
    assert list(quick.changes(first[0].cursor)) == first[1:]
    assert list(quick.changes(first[-1].cursor)) == []

    quick.update("b", metadata={"year": 1})
    quick.delete("a")
    quick.update("b", metadata={"year": 2})
    deleted, updated = quick.changes(first[-1].cursor)
    assert (deleted.id, deleted.document, updated.document.metadata) == ("a", None, {"year": 2})

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(next, quick.changes(updated.cursor, follow=True))
        quick.delete("c")
        assert waiting.result(60).id == "c"


def test_a_follower_that_lags_behind_many_writers_ends_with_the_same_documents(quick):
    copy, cursor = {}, ""

    def write(number):
        name = str(number % 7)
        quick.delete(name) if number % 5 == 4 else quick.add(b"", id=name, metadata={"n": number}, wait=False)

    def follow():
        nonlocal cursor
        for change in quick.changes(cursor):
            copy[change.id], cursor = change.document, change.cursor

    with ThreadPoolExecutor(4) as threads:
        for _ in threads.map(write, range(40)):
            follow()
    quick.settle()
    follow()
    assert [copy[name] for name in sorted(copy) if copy[name]] == list(quick.documents())


def test_a_cursor_that_cannot_be_gone_on_from_says_so(quick):
    quick.add(b"", id="a")
    [change] = quick.changes()
    with pytest.raises(InvalidArgument):
        list(quick.changes("nonsense"))
    quick.delete_collection(quick.collection)
    quick.create_collection(spaces=["clip@1"])
    with pytest.raises(FailedPrecondition, match="deleted since"):
        list(quick.changes(change.cursor))


def test_the_commands_that_retry_cancel_and_follow(quick, cli):
    quick.add(b"no picture", id="broken")
    quick.add(as_file(picture(0)), id="fine")
    done = cli("retry", status=1)
    assert "Tried 1 document again" in done.stdout and "broken: " in done.stderr
    assert quick.document("broken").revision == 4
    assert "Cancelled 0 documents" in cli("cancel").stdout
    fine, broken = cli("changes", "--json").lines
    assert cli("changes", "--after", fine["cursor"]).stdout.split() == ["failed", "broken"]
    assert broken["document"]["cause"] == "unsupported"
    assert quick.retry([]) == 0


def test_a_job_can_be_cancelled(quick):
    for seed in range(16):
        quick.add(as_file(picture(seed)), id=str(seed), labels=["ab"[seed % 2]], wait=False)
    quick.settle()
    quick.cancel_job(job := quick.train("slow", folds=8))
    with pytest.raises(FailedPrecondition, match="cancelled"):
        quick.wait_for_job(job)
    assert list(quick.classifiers()) == []
    with pytest.raises(NotFound):
        quick.cancel_job("unknown")

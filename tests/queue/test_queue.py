"""One contract for both queues, and then what only Redis does."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outcrop.errors import FailedPrecondition, InvalidArgument, Unavailable
from outcrop.queue.contract import BULK, LANES, REFRESH, SINGLE, Ticket
from outcrop.queue.memory import MemoryQueue
from outcrop.queue.redis import RedisQueue
from tests.cluster import Redis
from tests.support import eventually

A, B, C = (Ticket("uid", name, 1) for name in ("a", 'b "ç" \n', "c"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(params=["memory", "redis"])
def queue(request):
    return (
        MemoryQueue()
        if request.param == "memory"
        else RedisQueue(request.getfixturevalue("server").url, secrets.token_hex(4))
    )


@pytest.fixture
def pair(server):
    """Two processes' views of one queue, with a short lease."""
    archive = secrets.token_hex(4)
    queues = RedisQueue(server.url, archive), RedisQueue(server.url, archive)
    for one in queues:
        one.lease_seconds = 0.6
    return queues


def emptied(queue):
    return [lease.ticket for lease in iter(lambda: queue.take(LANES, 0), None)]


def test_lanes_are_served_in_order_and_a_ticket_is_held_once(queue):
    for lane, tickets in ((REFRESH, [C]), (BULK, [B, B]), (SINGLE, [A]), (BULK, [A, B])):
        queue.offer(lane, tickets)
    assert emptied(queue) == [A, B, C]
    queue.offer(BULK, [A])
    assert emptied(queue) == []


def test_a_ticket_that_is_put_off_comes_back_later_with_its_counts(queue):
    queue.offer(BULK, [A])
    queue.put_off(queue.take(LANES, 0), 0.5, failures=2)
    queue.offer(BULK, [A])
    assert queue.take(LANES, 0) is None
    lease = eventually(lambda: queue.take(LANES, 0.1), 10)
    assert (lease.ticket, lease.lane, lease.failures, lease.delays) == (A, BULK, 2, 1)
    queue.finish(lease)
    queue.offer(BULK, [A])
    assert queue.take(LANES, 0).failures == 0


def test_a_waiting_worker_is_woken(queue):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(queue.take, LANES, 60)
        time.sleep(0.05)
        queue.offer(SINGLE, [A])
        assert waiting.result(30).ticket == A


@given(
    st.lists(st.tuples(st.sampled_from(["take", "finish", "put_off", *LANES]), st.sampled_from([A, B, C])), max_size=30)
)
def test_both_queues_answer_alike(server, steps):
    def answers(queue):
        held = {}
        for step, ticket in steps:
            if step in LANES:
                queue.offer(step, [ticket])
            elif step == "take" and (lease := queue.take(LANES, 0)):
                held[lease.ticket] = lease
                yield lease.ticket, lease.lane, lease.failures
            elif step == "finish" and ticket in held:
                queue.finish(held.pop(ticket))
            elif step == "put_off" and ticket in held:
                queue.put_off(held.pop(ticket), 600, failures=1)
        yield emptied(queue)

    assert list(answers(MemoryQueue())) == list(answers(RedisQueue(server.url, secrets.token_hex(4))))


def test_a_lease_lasts_while_its_heart_beats_and_then_goes_to_another_worker(pair):
    first, second = pair
    first.offer(BULK, [A])
    first.begin(lease := first.take(LANES, 0))
    until = time.monotonic() + 3 * first.lease_seconds
    while time.monotonic() < until:
        first.keep([lease])
        assert second.take(LANES, 0) is None
        time.sleep(0.05)
    taken = eventually(lambda: second.take(LANES, 0.1), 10)
    assert (taken.ticket, taken.failures) == (A, 1)

    first.put_off(lease, 0, failures=0)  # it is no longer the first one's to give back
    first.finish(lease)
    first.offer(BULK, [A])
    second.keep([taken])
    assert first.take(LANES, 0) is None


def test_nothing_is_left_in_redis_of_finished_work(pair, server):
    queue, _ = pair
    queue.offer(BULK, [A, B])
    queue.put_off(queue.take(LANES, 0), 0, failures=1)
    for lease in iter(lambda: queue.take(LANES, 0), None):
        queue.finish(lease)
    for key in server.client.keys(f"{queue._prefix}*"):
        assert (server.client.xlen(key), server.client.xinfo_consumers(key, "workers")) == (0, [])


def test_one_process_leads_and_hands_over_when_it_closes_or_falls_silent(pair):
    first, second = pair
    assert first.leads("duty") and not second.leads("duty") and second.leads("another")
    eventually(lambda: second.leads("duty"), 10)
    assert not first.leads("duty")
    second.close()
    eventually(lambda: first.leads("duty"), 10)
    assert not second.leads("duty")


def test_it_outlives_a_redis_that_stops_and_loses_everything(pair, server):
    queue, _ = pair
    queue.offer(BULK, [A])
    lease = queue.take(LANES, 0)
    server.stop()
    with pytest.raises(Unavailable) as away:
        queue.take(LANES, 0)
    assert Redis.PASSWORD not in str(away.value)
    server.start()
    server.client.flushall()
    queue.keep([lease])
    queue.finish(lease)
    queue.offer(BULK, [A])
    assert emptied(queue) == [A]


@pytest.mark.parametrize("lost", ["bulk", "later", "failures"])
def test_a_ticket_comes_back_whichever_key_redis_loses(pair, server, lost):
    queue, _ = pair
    queue.offer(BULK, [A, B])
    queue.put_off(queue.take(LANES, 0), 600, failures=0)
    server.client.delete(queue._prefix + lost)
    queue.offer(BULK, [A, B])
    assert emptied(queue) == [A, B]


def test_a_wrong_url_or_password_is_named_and_not_quoted(server, monkeypatch):
    with pytest.raises(FailedPrecondition, match="refuses the password"):
        RedisQueue(server.url.replace(Redis.PASSWORD, "wrong"), "archive")
    with pytest.raises(InvalidArgument, match="no URL") as wrong:
        RedisQueue("redis://user:hunter2/x@127.0.0.1", "archive")
    assert "hunter2" not in str(wrong.value)
    monkeypatch.setenv("OUTCROP_REDIS_PASSWORD", Redis.PASSWORD)
    assert RedisQueue(f"redis://127.0.0.1:{server.port}", "archive").take(LANES, 0) is None

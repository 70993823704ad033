import threading

import numpy as np
import pytest

from outcrop.errors import DeadlineExceeded
from outcrop.extraction.batcher import Batcher
from outcrop.extraction.network import Windows


class Model:
    """Returns each window's value, and holds windows of 100 and more until it is released."""

    def __init__(self):
        self.batches, self.entered, self.release = [], threading.Event(), threading.Event()

    def __call__(self, parts):
        values = np.array([view[0, 0] for part in parts for view in part.views()], np.float32)
        self.batches.append(values[:, 0].tolist())
        if values.max() == 255:
            raise RuntimeError("broken")
        if values.max() >= 100:
            self.entered.set()
            assert self.release.wait(60)
        return values


@pytest.fixture
def submit():
    batcher, model = Batcher(lanes=1), Model()

    def submit(values, bulk=True, wanted=lambda: True):
        edges = np.array([(x, 0, x + 1, 1) for x in range(len(values))])
        return batcher.submit(
            model, 4, Windows(np.array(values, np.uint8).reshape(1, -1, 1), edges), bulk=bulk, wanted=wanted
        )

    submit.model = model
    submit([100])
    assert model.entered.wait(60)
    yield submit
    model.release.set()
    batcher.close()


def test_requests_share_batches_and_get_their_own_vectors(submit):
    jobs = [submit([1]), submit([2, 3]), submit([4, 5, 6, 7, 8, 9]), submit([10])]
    submit.model.release.set()
    assert [job.result(60)[:, 0].tolist() for job in jobs] == [[1], [2, 3], [4, 5, 6, 7, 8, 9], [10]]
    assert submit.model.batches[1:3] == [[1, 2, 3, 4], [10, 5, 6, 7]]


def test_a_query_is_answered_while_an_import_holds_every_lane(submit):
    backlog = submit([101] * 1000)
    assert submit([7], bulk=False).result(60).tolist() == [[7]]
    assert not backlog.done()


def test_an_abandoned_request_is_not_computed(submit):
    abandoned, kept = submit([1, 2], wanted=lambda: False), submit([3])
    submit.model.release.set()
    kept.result(60)
    with pytest.raises(DeadlineExceeded):
        abandoned.result(60)
    assert submit.model.batches == [[100], [3]]


def test_a_failure_reaches_its_caller_and_the_lane_goes_on(submit):
    with pytest.raises(RuntimeError, match="broken"):
        submit([255], bulk=False).result(60)
    assert submit([1], bulk=False).result(60).tolist() == [[1]]

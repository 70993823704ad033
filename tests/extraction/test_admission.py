from contextlib import ExitStack

import pytest

from outcrop.errors import FailedPrecondition, Overloaded
from outcrop.extraction.admission import MAX_WAITING_SECONDS, Admission
from outcrop.extraction.models import model_folder


def fill(stack, admit, seconds, *, bulk):
    """How many requests get in before one is refused."""
    for count in range(1000):
        try:
            stack.enter_context(admit(seconds, bulk=bulk))
        except Overloaded:
            return count
    pytest.fail("nothing was refused")


def test_bulk_work_is_refused_before_queries_and_let_in_again_afterwards():
    admit, fitting = Admission(always=2), MAX_WAITING_SECONDS / 0.25 + 1
    with ExitStack() as stack:
        assert fill(stack, admit, 0.25, bulk=True) == fitting
        assert fill(stack, admit, 0.25, bulk=False) == fitting
    with ExitStack() as stack:
        assert fill(stack, admit, 0.25, bulk=False) == fitting
        assert fill(stack, admit, 0.25, bulk=True) == 2


def test_one_huge_request_shuts_out_no_other():
    admit = Admission(always=1)
    with admit(3600, bulk=True), ExitStack() as stack:
        assert fill(stack, admit, 0.25, bulk=True) > 10


def test_a_caller_cannot_make_a_server_download_a_model(client):
    for model in ("timm:resnet18.a1_in1k", "open_clip:ViT-B-16/openai"):
        with pytest.raises(FailedPrecondition, match=f"on the server first: outcrop models add {model}"):
            client.embed_texts(["map"], space=model)
        assert not model_folder(model).exists()

"""Calls within one process behave as those over a socket do."""

import pytest

from outcrop import scope
from outcrop.client.channel import connect
from outcrop.errors import DeadlineExceeded, NotFound, OutcropError, Overloaded, Unavailable
from outcrop.serving.direct import DirectChannel
from outcrop.serving.guards import Guard
from outcrop.serving.server import Server
from outcrop.v1.extraction_pb2 import GetSpaceRequest, GetSpaceResponse
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceServicer, ExtractionServiceStub


class Service(ExtractionServiceServicer):
    def __init__(self):
        self.failures = []

    def GetSpace(self, request, context):
        if self.failures:
            raise self.failures.pop()
        return GetSpaceResponse(space={"name": request.space})


@pytest.mark.parametrize("direct", [False, True])
def test_replies_errors_repeats_deadlines_and_cancelling_are_alike(direct):
    service = Service()
    server = Server("127.0.0.1:0", [service], Guard())
    server.set_ready()
    channel = DirectChannel(connect(server.address))
    channel.attach([service] * direct)
    call, request = ExtractionServiceStub(channel).GetSpace, GetSpaceRequest(space="clip")
    try:
        service.failures = [Overloaded("busy")] * 2
        assert call(request).space.name == "clip"
        service.failures = [KeyError("a secret"), NotFound("no such space")]
        with pytest.raises(NotFound, match="no such space"):
            call(request)
        with pytest.raises(OutcropError, match="failed with KeyError; "):
            call(request)
        with pytest.raises(DeadlineExceeded):
            call(request, timeout=-1)
        service.failures = [NotFound("left for the first call that arrives")]
        with scope.cancellable() as cancel:
            cancel()
            for _ in range(200):
                with pytest.raises(Unavailable, match="cancelled"):
                    call(request)
        with pytest.raises(NotFound):
            call(request)
    finally:
        channel.close()
        server.stop(0).wait()

"""How throughput grows with extraction replicas and with ingest workers. Run as `python -m benchmarks.scaling`."""

import argparse
import contextlib
import functools
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from outcrop.client import Client
from outcrop.client.channel import connect
from outcrop.serving.guards import Guard
from outcrop.serving.server import Context, Server
from outcrop.v1 import extraction_pb2 as pb
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceServicer, ExtractionServiceStub
from tests.cluster import SERVICE_KEY, Cluster, Redis
from tests.programs import free_port
from tests.support import as_file, eventually, picture


def replicas(folder: Path, rounds: int = 3, images: int = 24) -> None:
    """Eight callers embed JPEG files in the default space, through one channel. The two sizes take turns."""
    files = [as_file(picture(seed, 640, 480), "JPEG") for seed in range(images)]
    rates: dict[int, list[float]] = {1: [], 2: []}
    with Cluster(folder, {"extraction": 2}) as cluster, ThreadPoolExecutor(8) as callers:
        cluster.start()
        clients = {n: Client(",".join(r.address for r in cluster["extraction"][:n]), key=SERVICE_KEY) for n in rates}
        list(callers.map(clients[2].embed, files[:8]))
        for count in [*rates] * rounds:
            started = time.perf_counter()
            list(callers.map(clients[count].embed, files * count))
            rates[count].append(count * images / (time.perf_counter() - started))
    one, two = (statistics.median(found) for found in rates.values())
    print(f"One single-thread replica: {one:.1f} images/s. Two: {two:.1f}, which is {two / one:.2f}x.")


class Delayed(ExtractionServiceServicer):
    """Gives the real service's first answer for every image, after a delay, and notes when each was asked for."""

    def __init__(self, real: ExtractionServiceStub, seconds: float) -> None:
        self._real, self._seconds = real, seconds
        self._answer: pb.EmbedImageResponse | None = None
        self.asked: list[float] = []

    def GetSpace(self, request: pb.GetSpaceRequest, context: Context) -> pb.GetSpaceResponse:
        return self._space(request.space)

    def EmbedTexts(self, request: pb.EmbedTextsRequest, context: Context) -> pb.EmbedTextsResponse:
        return self._real.EmbedTexts(request)

    def EmbedImage(self, request: pb.EmbedImageRequest, context: Context) -> pb.EmbedImageResponse:
        self.asked.append(time.perf_counter())
        self._answer = self._answer or self._real.EmbedImage(request)
        time.sleep(self._seconds)
        return self._answer

    @functools.cache  # noqa: B019
    def _space(self, name: str) -> pb.GetSpaceResponse:
        return self._real.GetSpace(pb.GetSpaceRequest(space=name))


def workers(folder: Path, counts: list[int], seconds: float, rounds: int = 6) -> None:
    """Each worker is a process with one slot. Redis, the store, parsing, kinds and the index are real."""
    sizes = {"gateway": 1, "ingest": max(counts), "extraction": 1, "classification": 1, "search": 1}
    address = f"127.0.0.1:{free_port()}"
    variables = {"OUTCROP_WORKERS": 1, "OUTCROP_EXTRACTION_ADDRESS": address, "OUTCROP_LOG": "warning"}
    with contextlib.ExitStack() as stack:
        redis = stack.enter_context(Redis(folder))
        cluster = stack.enter_context(Cluster(folder, sizes, OUTCROP_REDIS_URL=redis.url, **variables))
        delayed = Delayed(ExtractionServiceStub(connect(cluster.address("extraction"), key=SERVICE_KEY)), seconds)
        (server := Server(address, [delayed], Guard())).set_ready()
        stack.callback(server.stop, 0)
        client = stack.enter_context(cluster.start("gateway", "extraction", "classification", "search").client())
        client.create_collection(spaces=["clip@1"], ocr=False)
        client.classify(picture(0))
        files, single = (as_file(picture(seed), "JPEG") for seed in range(10**6)), 0.0
        print("| Workers | Documents/s | Share of linear |\n| --- | --- | --- |")
        for count in counts:
            for replica in [replica.start() for replica in cluster["ingest"][:count] if not replica.process]:
                replica.await_ready()
            for warming_up in (True, False):  # each worker starts its parser on its first document
                for number in range(count * (1 if warming_up else rounds + 2)):
                    client.add(next(files), id=f"{count}-{warming_up}-{number}", bulk=True, wait=False)
                delayed.asked.clear()  # the uploads, which come as fast as they can, are not part of it
                eventually(lambda: time.sleep(0.5) or not client.status().busy, 600)
            assert all(replica.process.poll() is None for replica in cluster["ingest"][:count])
            # In a steady state, `count` documents begin in the time that lies between one and its count-th successor.
            rate = count / statistics.mean(b - a for a, b in zip(delayed.asked, delayed.asked[count:], strict=False))
            single = single or rate / count
            print(f"| {count} | {rate:.2f} | {rate / count / single:.1%} |", flush=True)
        assert not client.status().failed_documents


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("replicas", "workers"))
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4, 8, 16, 32])
    parser.add_argument("--delay", type=float, default=1, help="seconds for which extraction holds each image")
    options = parser.parse_args()
    if options.part != "workers":
        with tempfile.TemporaryDirectory() as scratch:
            replicas(Path(scratch))
    if options.part != "replicas":
        with tempfile.TemporaryDirectory() as scratch:
            workers(Path(scratch), options.workers, options.delay)

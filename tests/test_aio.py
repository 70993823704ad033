"""The asyncio client: against the real server, and against one whose calls the test holds open."""

import asyncio
import collections.abc
import inspect
import io
import queue
import subprocess
import sys
import threading
import typing
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from outcrop import scope
from outcrop.aio import AsyncClient
from outcrop.client import Client
from outcrop.errors import DeadlineExceeded, FailedPrecondition, InvalidArgument, NotFound
from outcrop.v1 import collections_pb2, documents_pb2
from outcrop.v1.collections_pb2_grpc import CollectionServiceServicer, add_CollectionServiceServicer_to_server
from outcrop.v1.documents_pb2_grpc import DocumentServiceServicer, add_DocumentServiceServicer_to_server
from tests.support import ROOT, as_file, picture

CALLS = [name for name in dir(Client) if not name.startswith("_")]


def run(main):
    return asyncio.run(asyncio.wait_for(main, 120))


def test_it_has_every_call_with_the_same_parameters():
    assert [name for name in dir(AsyncClient) if not name.startswith("_")] == CALLS
    assert inspect.signature(AsyncClient).parameters == inspect.signature(Client).parameters
    for name in CALLS:
        own, blocking = getattr(AsyncClient, name), inspect.signature(getattr(Client, name))
        assert inspect.signature(own).parameters == blocking.parameters, name
        iterates = typing.get_origin(blocking.return_annotation) in (
            collections.abc.Iterator,
            collections.abc.Generator,
        )
        assert inspect.isasyncgenfunction(own) == iterates, name
        assert inspect.iscoroutinefunction(own) == (not iterates and name != "as_reader"), name


@pytest.mark.slow
def test_mypy_knows_the_arguments_and_results(tmp_path):
    (tmp_path / "use.py").write_text("""
from typing import assert_type
from outcrop.aio import AsyncClient
from outcrop.client import Document, Hit

async def main() -> None:
    async with AsyncClient(collection="a") as archive:
        assert_type(await archive.as_reader(["b"]).search("map", limit=3), list[Hit])
        async for document in archive.documents():
            assert_type(document, Document)
        await archive.search(limt=3)  # type: ignore[call-arg]
        archive.delete("a")  # type: ignore[unused-coroutine]
    AsyncClient(collection=3)  # type: ignore[arg-type]
""")
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", tmp_path / "use.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_the_main_job(server, client):
    files = [as_file(picture(seed)) for seed in range(3)]

    async def main():
        async with AsyncClient(server.address, collection=client.collection) as archive:
            await archive.create_collection(spaces=["clip@1"], ocr=False)
            added = await asyncio.gather(*(archive.add(file, id=str(number)) for number, file in enumerate(files)))
            assert [document.state for document in added] == ["ready"] * 3
            assert [figure async for figure in archive.figures()] == list(client.figures())
            assert (await archive.search(image=picture(1)))[0].figure.document_id == "1"
            assert b"".join([chunk async for chunk in archive.download("2")]) == files[2]

            *_, last = [change async for change in archive.changes()]
            following = archive.changes(last.cursor, follow=True)
            change, _ = await asyncio.gather(anext(following), archive.update("1", readers=["legal"]))
            assert change.document.readers == ["legal"]
            await following.aclose()
            async with archive.as_reader(group for group in ["geology"]) as person:
                for _ in range(2):
                    assert [document.id async for document in person.documents()] == ["0", "2"]
                with pytest.raises(NotFound):
                    await person.document("1")
            assert [document.id async for document in archive.as_reader([]).documents()] == ["0", "2"]
            assert await archive.as_reader("legal").delete("1")
            with pytest.raises(InvalidArgument, match="must be pending"):
                await anext(archive.documents("asleep"))
        with pytest.raises(FailedPrecondition, match="closed"):
            await archive.status()

    run(main())


@pytest.mark.slow
def test_a_cancelled_upload_stores_nothing(server, client):
    reading, go_on = threading.Event(), threading.Event()

    class Slow(io.BytesIO):
        def read(self, size):
            if self.tell():
                reading.set()
                go_on.wait()
            return super().read(1000)

    async def main():
        async with AsyncClient(server.address, collection=client.collection) as archive:
            upload = asyncio.create_task(archive.add(Slow(as_file(picture(0))), id="cut"))
            await asyncio.to_thread(reading.wait)
            upload.cancel()
            await asyncio.wait([upload])
            go_on.set()
            await archive.add(as_file(picture(1)), id="whole")
            assert [document.id async for document in archive.documents()] == ["whole"]

    run(main())


@pytest.mark.slow
def test_the_loop_runs_while_a_data_folder_opens_and_a_cancelled_task_lets_go_of_it(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTCROP_HOME", str(tmp_path))

    async def main():
        async def use():
            async with AsyncClient():
                raise AssertionError("it was cancelled before this")

        opening = asyncio.create_task(use())
        while not (tmp_path / "server.log").exists():
            await asyncio.sleep(0.001)
        opening.cancel()
        with pytest.raises(asyncio.CancelledError):
            await opening

    run(main())
    for thread in threading.enumerate():
        if thread.name == "outcrop-call":
            thread.join(60)
    assert (tmp_path / "store").is_dir() and not (tmp_path / "server.json").exists()


class Held(DocumentServiceServicer, CollectionServiceServicer):
    def __init__(self):
        self.arrived, self.ended = queue.SimpleQueue(), queue.SimpleQueue()
        self.together = threading.Barrier(80)
        self.pages = []

    def GetDocument(self, request, context):
        if request.id == "together":
            self.together.wait(60)
        else:
            self._hold(context)
        return documents_pb2.GetDocumentResponse()

    def DownloadDocument(self, request, context):
        yield documents_pb2.DownloadDocumentResponse(chunk=b"first")
        self._hold(context)

    def ListDocuments(self, request, context):
        self.pages.append(page := int(request.page_token or 0))
        if page == 3:
            context.abort(grpc.StatusCode.NOT_FOUND, "The collection was deleted.")
        documents = [{"id": f"{page}/{number}"} for number in range(1000 if page < 2 else 7)]
        return documents_pb2.ListDocumentsResponse(documents=documents, next_page_token=str(page + 1))

    def GetCollection(self, request, context):
        return collections_pb2.GetCollectionResponse(counts={"pending_documents": 1})

    def WatchCollection(self, request, context):
        for _ in range(2):
            yield collections_pb2.WatchCollectionResponse(counts={"pending_documents": 1})
        self._hold(context)

    def _hold(self, context):
        over = threading.Event()
        context.add_callback(over.set)
        self.arrived.put(None)
        self.ended.put(over.wait(60))


@pytest.fixture
def held():
    server, servicer = grpc.server(ThreadPoolExecutor(100)), Held()
    add_DocumentServiceServicer_to_server(servicer, server)
    add_CollectionServiceServicer_to_server(servicer, server)
    servicer.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield servicer
    server.stop(0).wait()


def test_calls_do_not_wait_for_each_other(held):
    async def main():
        async with AsyncClient(held.address) as archive:
            return await asyncio.gather(*(archive.document("together") for _ in range(held.together.parties)))

    assert len(run(main())) == held.together.parties


@pytest.mark.parametrize("how", ["a call", "a stream", "a stream that is left"])
def test_the_server_hears_of_a_cancellation(held, how):
    async def main():
        async with AsyncClient(held.address) as archive:

            async def use():
                if how == "a call":
                    await archive.document("held")
                async for _ in archive.download("held"):
                    if how == "a stream that is left":
                        await asyncio.to_thread(held.arrived.get)
                        break

            task = asyncio.create_task(use())
            if how != "a stream that is left":
                await asyncio.to_thread(held.arrived.get)
                task.cancel()
            assert await asyncio.to_thread(held.ended.get)
            assert (await archive.status()).busy  # the connection goes on

    run(main())


def test_a_deadline_reaches_the_call(held):
    async def main():
        async with AsyncClient(held.address) as archive:
            with scope.deadline(0.2), pytest.raises(DeadlineExceeded):
                await archive.document("held")

    run(main())


def test_a_list_is_fetched_as_it_is_read_in_few_steps_and_loses_nothing_to_an_error(held, monkeypatch):
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: threads.append(thread.name) or start(thread))

    async def main():
        seen = []
        async with AsyncClient(held.address) as archive:
            with pytest.raises(NotFound):
                async for document in archive.documents():
                    seen.append(document.id)
                    assert len(seen) > 1000 or held.pages == [0]
        return seen

    assert len(set(run(main()))) == 2007
    assert threads.count("outcrop-call") < 30


def test_callbacks_run_on_the_loop_and_end_with_their_task(held):
    seen = []

    async def main():
        async with AsyncClient(held.address) as archive:
            with pytest.raises(ZeroDivisionError):
                await archive.settle(progress=lambda status: 1 / 0)

            def progress(status):
                seen.append(threading.current_thread())
                task.cancel()

            task = asyncio.create_task(archive.settle(progress=progress))
            await asyncio.wait([task])
            while any(thread.name == "outcrop-call" for thread in threading.enumerate()):
                await asyncio.sleep(0.01)

    run(main())
    assert seen == [threading.current_thread()]

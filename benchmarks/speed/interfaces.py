"""Each feature through the command, the Python client, raw gRPC and HTTP, on a small and a large input."""

import contextlib
import copy
import itertools
import socket
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.served import served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import table, timed
from benchmarks.speed.wire import Call, Grpc, Http
from outcrop import settings
from outcrop.client import Client
from outcrop.documents.ocr import fetch_models

SMALL, LARGE = 40, 160
_REPEATED_SECONDS = 0.3


@dataclass(frozen=True)
class Ways:
    """One piece of work, with input that is new to the server."""

    command: list[object]
    python: Callable[[Client], object]
    call: Call


def measure(inputs: Inputs) -> str:
    (cache := inputs.folder()).joinpath("models").symlink_to(settings.cache() / "models")
    with socket.create_server(("127.0.0.1", 0)) as free:
        page = f"127.0.0.1:{free.getsockname()[1]}"
    variables = {"OUTCROP_CACHE": str(cache), "OUTCROP_OCR_MODELS": str(fetch_models()), "OUTCROP_HTTP_ADDRESS": page}
    with served(inputs.folder(), **variables) as server, Client(server.address) as client:
        labelled = _balanced(inputs.photo_sets[0], LARGE)
        server.run("add", inputs.copies(labelled), "--labels", "folders")
        server.run("add", inputs.copies(labelled[:SMALL]), "--labels", "folders", "--collection", "small")
        through_grpc, through_http, rows = Grpc(server.address), Http(page), []
        interfaces = (
            lambda ways: server.run(*ways.command),
            lambda ways: ways.python(client),
            lambda ways: through_grpc(ways.call),
            lambda ways: through_http(ways.call),
        )
        for feature, given, make in _cases(inputs, labelled, next(client.figures()).id):
            if not rows or feature != rows[-1][0]:
                make().python(client)  # a feature's first use loads its libraries
            with _peak_memory(server.pid) as peak:
                cells = [f"{_seconds(interface, make):.3f}" for interface in interfaces]
            rows.append((feature, given, *cells, f"{peak[0] / 1e9:.1f}"))
    return table(("Seconds to", "Input", "Command", "Python", "gRPC", "HTTP", "Server's peak, GB"), rows)


def _cases(inputs: Inputs, labelled: list[Path], figure: str) -> Iterator[tuple[str, str, Callable[[], Ways]]]:
    numbers, photo, documents = itertools.count(), inputs.photo_sets[-1][0], inputs.documents()
    photos = {"a photo": photo, "12 megapixels": inputs.large_photo(photo)}
    reports = {_describe(path): path for path in (documents[0], documents[len(documents) // 2])}
    box = {"x0": 0.2, "y0": 0.2, "x1": 0.6, "y1": 0.6}

    def search(text: str = "", image: Path | None = None, figure: str | None = None, region: bool = False) -> Ways:
        text = text and f"{text} {next(numbers)}"
        command = [text, *["--image", image] * bool(image), *["--figure", figure] * bool(figure)]
        command += ["--region", ",".join(map(str, box.values()))] * region
        example = {"image": {"file": image}} if image else {"figure_id": figure} if figure else {}
        return Ways(
            ["search", *command],
            lambda c: c.search(text, image=image, figure=figure, region=tuple(box.values()) if region else None),
            Call("SearchService/Search", [{"text": text, "example": example | ({"box": box} if region else {})}]),
        )

    def add(path: Path) -> Ways:
        (link := inputs.folder() / path.name).symlink_to(path)
        named = {"collection": "added", "id": str(link)}
        settle = Call(
            "DocumentService/BatchGetDocuments", [{"collection": "added", "ids": [str(link)], "wait_seconds": 60}]
        )
        return Ways(
            ["add", link, "--collection", "added"],
            lambda client: _on(client, "added").add(link),
            Call("DocumentService/UploadDocument", [{"header": named}], link, lambda _: settle),
        )

    def of_image(name: str, method: str, path: Path, **fields: object) -> Ways:
        call = Call(method, [{"image": {"file": path}, **fields}])
        return Ways([name, path], lambda client: getattr(client, name)(path), call)

    def extract(path: Path) -> Ways:
        call = Call("IngestService/ExtractFigures", [{"options": {}}], path)
        return Ways(["extract", path], lambda client: list(client.extract(path, warn=lambda _: None)), call)

    def train(collection: str) -> Ways:
        def watch(replies: Iterator[dict]) -> Call:
            return Call("JobService/WatchJob", [{"collection": collection, "id": next(replies)["job"]["id"]}])

        return Ways(
            ["train", "classes", "--collection", collection, "--no-activate"],
            lambda client: (own := _on(client, collection)).wait_for_job(own.train("classes", activate=False)),
            Call("ClassificationService/TrainClassifier", [{"collection": collection, "name": "classes"}], then=watch),
        )

    def evaluate(count: int) -> Ways:
        files = sorted((folder := inputs.copies(labelled[:count])).glob("*/*"))
        start = {"start": {"examples": [{"name": str(file), "labels": [file.parent.name]} for file in files]}}
        images = [{"image": {"index": index, "image": {"file": file}}} for index, file in enumerate(files)]
        call = Call("EvaluationService/Evaluate", [start, *images])
        return Ways(["evaluate", folder], lambda client: client.evaluate(folder), call)

    def each(feature: str, given: dict, make: Callable) -> Iterator[tuple[str, str, Callable[[], Ways]]]:
        return ((feature, title, lambda value=value: make(value)) for title, value in given.items())

    yield from each(
        "search by words", {"3 words": "geological map", "41 words": "sandstone over shale, in " * 10}, search
    )
    yield from each("search by image", photos, lambda path: search(image=path))
    yield from each("search by region", photos, lambda path: search(image=path, region=True))
    yield from each("search by figure", {"alone": "", "with words": "red"}, lambda text: search(text, figure=figure))
    yield from each("embed", photos, lambda path: of_image("embed", "ExtractionService/EmbedImage", path))
    yield from each("classify", photos, lambda path: of_image("classify", "ClassificationService/Classify", path))
    yield from each("add", photos | dict([*reports.items()][-1:]), add)
    yield from each("extract", reports, extract)
    yield from each("train", {f"{SMALL} figures": "small", f"{LARGE} figures": "default"}, train)
    yield from each("evaluate", {f"{count} photos": count for count in (20, 40)}, evaluate)
    yield from each("segment", photos, lambda p: of_image("segment", "DescriptorService/Segment", p, with_grains=True))


def _seconds(interface: Callable[[Ways], object], make: Callable[[], Ways]) -> float:
    """What is quick is repeated, for its median."""
    found: list[float] = []
    while sum(found) < _REPEATED_SECONDS and len(found) < 5:
        found.append(timed(lambda ways=make(): interface(ways)))  # noqa: B008
    return statistics.median(found)


@contextlib.contextmanager
def _peak_memory(pid: int) -> Iterator[list[int]]:
    """Of all the server's processes together, less the files that they map."""
    peak, running, server = [0], [True], psutil.Process(pid)

    def watch() -> None:
        while running:
            with contextlib.suppress(psutil.Error):
                sizes = [process.memory_info() for process in (server, *server.children(recursive=True))]
                peak[0] = max(peak[0], sum(size.rss - getattr(size, "shared", 0) for size in sizes))
            time.sleep(0.1)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(watch)
        try:
            yield peak
        finally:
            running.clear()


def _on(client: Client, collection: str) -> Client:
    view = copy.copy(client)
    view.collection = collection
    return view


def _balanced(files: list[Path], count: int) -> list[Path]:
    """Four classes in turn."""
    classes = [[file for file in files if file.parent == folder] for folder in sorted({f.parent for f in files})[:4]]
    return [files[number % len(files)] for number in range(count // len(classes)) for files in classes]


def _describe(path: Path) -> str:
    import pypdfium2

    return f"a PDF of {len(pypdfium2.PdfDocument(path))} pages, {path.stat().st_size / 1e6:.1f} MB"

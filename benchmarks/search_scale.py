"""Search latency and recall on a large embedded archive, through gRPC.

python benchmarks/search_scale.py SEED_HOME BIG_HOME IMAGES [--figures 250000]

SEED_HOME is a data folder of real figures in the default space. BIG_HOME is filled, once, with perturbed copies of
their vectors, windows included, each with a real caption, thumbnail and keypoints. IMAGES is a folder that is imported
during the last measurement, into a collection of its own.
"""

import argparse
import io
import random
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from served import served

from outcrop.client import Between, Client
from outcrop.client.where import conditions
from outcrop.features import scale_vectors, search_vector, window_vectors
from outcrop.gateway.filters import clauses
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord, FigureRecord
from outcrop.search.index.contract import Selection
from outcrop.search.index.edge import EdgeIndex
from outcrop.search.points import windows_name
from outcrop.store.blobs import Blobs, pack
from outcrop.store.catalogue import Catalogue
from outcrop.store.records import COLLECTION, document_folder, read_embedding
from outcrop.v1.resources_pb2 import Embedding
from outcrop.vectors import merged, quantised, unit

PER_DOCUMENT, QUERIES = 100, 60
THINGS = (
    "geological map,thin section,bar chart,seismic section,stereonet,red car,kitchen,forest,outcrop,well log".split(",")
)
FILTERS = {"none": None, "a quarter": {"year": Between(2000, 2004)}, "one in 100": {"owner": "company 7"}}


def open_catalogue(home: Path) -> Catalogue:
    return Catalogue(Blobs(home / "store"), home / "derived" / "catalogue.sqlite")


def fill(seed_home: Path, home: Path, count: int) -> None:
    seeds, big, chance = open_catalogue(seed_home), open_catalogue(home), np.random.default_rng(0)
    with seeds.view() as view:
        space = (default := view.collection("default")).collection.spaces[0].fingerprint
        real = [stored.record for stored in view.figures(default.uid)]
    embeddings = [read_embedding(seeds.blobs, figure, space) for figure in real]
    wholes = np.array([search_vector(embedding) for embedding in embeddings])
    collection = CollectionRecord(collection=default.collection, uid="big", generation=1)
    big.write_item("", COLLECTION, "default", lambda _: collection.SerializeToString())
    with pack(big.blobs, "pictures") as pictures:
        for figure in real:
            for span in (figure.thumbnail, figure.keypoints):
                span.CopyFrom(pictures.add(seeds.blobs.read_span(span)))

    def perturbed(number: int) -> Embedding:
        """Moved by half the difference between two other real figures, with a little noise."""
        source, (a, b) = embeddings[number], chance.integers(len(real), size=2)
        scales, windows = (
            vectors + 0.5 * (wholes[a] - wholes[b]) + 0.005 * chance.standard_normal(vectors.shape, np.float32)
            for vectors in (scale_vectors(source), window_vectors(source))
        )
        copy = Embedding(values=scales.ravel().tolist(), dimension=source.dimension, window_boxes=source.window_boxes)
        copy.window_vectors = quantised(windows).tobytes()
        return copy

    for document in range(count // PER_DOCUMENT):
        folder, figures = f"{document_folder('big', str(document))}upload/", []
        with pack(big.blobs, f"{folder}{space}") as vectors:
            for n, number in enumerate(chance.integers(len(real), size=PER_DOCUMENT), document * PER_DOCUMENT):
                # A signature of its own, or search would collapse all the copies of one seed.
                figure = FigureRecord(figure=real[number].figure, signature=chance.bytes(1024))
                figure.figure.id = f"{n:016x}"
                figure.thumbnail.CopyFrom(real[number].thumbnail)
                figure.keypoints.CopyFrom(real[number].keypoints)
                figure.embeddings[space].CopyFrom(vectors.add(perturbed(number).SerializeToString()))
                figures.append(figure)
        metadata = {"year": {"integer": 2000 + document % 20}, "owner": {"text": f"company {document % 100}"}}
        head = {"id": str(document), "state": "DOCUMENT_STATE_READY", "metadata": metadata}
        record = DocumentRecord(document=head, folder=folder, generation=1, figures=figures)
        big.write_document(collection, str(document), lambda old, new=record: old.CopyFrom(new))
    big.close()


def exact(home: Path, queries: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each query's score for every figure, from the store: queries x figures."""
    catalogue, scores = open_catalogue(home), {name: [] for name in queries}
    with catalogue.view() as view:
        for stored in sorted(view.figures("big"), key=lambda stored: stored.record.figure.id):
            embedding = read_embedding(catalogue.blobs, stored.record, next(iter(stored.record.embeddings)))
            vector, windows = search_vector(embedding), window_vectors(embedding)
            for name, asked in queries.items():
                scores[name].append((asked @ windows.T).max(axis=1) if name == "region" else asked @ vector)
    catalogue.close()
    return {name: np.array(rows).T for name, rows in scores.items()}


def timed(search: Callable[[int], list], queries: int = QUERIES) -> str:
    seconds = []
    for number in range(-2, queries):
        started = time.perf_counter()
        search(number % QUERIES)
        seconds.append(time.perf_counter() - started)
    return "{:5.0f} ms median, {:5.0f} ms p95".format(*np.percentile(seconds[2:], [50, 95]) * 1000)


def recall(home: Path, figure_ids: list[str], queries: dict[str, np.ndarray]) -> None:
    """Of the index's nearest neighbours, before words and geometry reorder them."""
    catalogue = open_catalogue(home)
    with catalogue.view() as view:
        space = view.collection("default").collection.spaces[0].fingerprint
        stored = view.figures_by_id("big", figure_ids, None).values()
        filters = {name: clauses(view, "big", conditions(where), None) for name, where in FILTERS.items()}
    queries["figure"] = np.array([search_vector(read_embedding(catalogue.blobs, s.record, space)) for s in stored])
    index, truth = EdgeIndex(home / "derived" / "index"), exact(home, queries)
    index.load_cursor()
    documents = np.arange(truth["text"].shape[1]) // PER_DOCUMENT
    for label, kept in zip(FILTERS, (documents >= 0, documents % 20 < 5, documents % 100 == 7), strict=True):
        shares = {}
        for name, asked in queries.items():
            best = np.argsort(-np.where(kept, truth[name], -9))[:, :10].tolist()
            vectors, using = (asked[:, None], windows_name(space)) if name == "region" else (asked, space)
            found = [list(index.nearest("big", using, v, Selection(filters[label]), 22))[:10] for v in vectors]
            shares[name] = round(np.mean([len({*a} & {*b}) / 10 for a, b in zip(best, found, strict=True)]).item(), 3)
        print(f"recall at 10 against exact search, filter {label}: {shares}")
    index.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("seed_home", "big_home", "images"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--figures", type=int, default=250_000)
    parser.add_argument("--steps", nargs="*", default=["latency", "import", "recall"])
    options = parser.parse_args()
    if not options.big_home.exists():
        fill(options.seed_home, options.big_home, options.figures)

    chance = random.Random(0)
    figure_ids = [f"{chance.randrange(options.figures):016x}" for _ in range(QUERIES)]
    texts = [
        f"{thing} {how}"
        for how in ("", "with faults", "in colour", "at depth", "from a report", "with a scale")
        for thing in THINGS
    ]
    crops = []
    for file in chance.sample(sorted(options.images.rglob("*.jpg")), QUERIES):
        image = Image.open(file)
        image.crop((0, 0, image.width * 2 // 5, image.height * 2 // 5)).save(buffer := io.BytesIO(), "JPEG", quality=90)
        crops.append(buffer.getvalue())

    with served(options.big_home) as server, Client(server.address) as client:
        started = time.perf_counter()
        client.search(figure=figure_ids[0])
        ready = server.start_seconds + time.perf_counter() - started
        print(f"{client.status().figures:,} figures; the index answers after {ready:.0f} s")

        def searches(label: str) -> dict[str, Callable[[int], list]]:
            where = FILTERS[label]
            return {
                "figure": lambda n: client.search(figure=figure_ids[n], where=where),
                # Never the same words twice, or the text encoder's cache would answer.
                "text": lambda n: client.search(f"{texts[n]} {chance.randrange(1000)}", where=where),
                "region": lambda n: client.search(image=crops[n], region=(0, 0, 1, 1), where=where),
            }

        for label in FILTERS if "latency" in options.steps else ():
            for name, search in searches(label).items():
                print(f"{name:7} filter {label:11}{timed(search)}", flush=True)
        if "import" in options.steps:
            importing = threading.Thread(
                target=server.run, args=("add", options.images, "--collection", "import", "--no-wait")
            )
            importing.start()
            time.sleep(5)
            for name, search in searches("none").items():
                print(f"{name:7} during an import  {timed(search)}", flush=True)
            importing.join()
            client.delete_collection("import")
        [search_process] = [child for child in psutil.Process(server.pid).children() if "search" in child.cmdline()]
        memory = search_process.memory_info()
        print(f"the search process holds {(memory.rss - memory.shared) / 1e6:.0f} MB, besides mapped files")
        vectors = {
            "text": unit(np.array(client.embed_texts(texts))),
            "region": merged(np.array([client.embed(crop, space="clip@1") for crop in crops])),
        }
    if "recall" in options.steps:
        recall(options.big_home, figure_ids, vectors)


if __name__ == "__main__":
    main()

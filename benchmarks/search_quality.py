"""How well search finds things, through the client, with defaults.

python benchmarks/search_quality.py FOLDER [--home FOLDER] [--queries 100]

FOLDER holds documents, or images with a labels.csv. With labels it also scores retrieval and feedback; with captions,
search by words. Results are limited to FOLDER's figures, so `--home` may hold more.
"""

import argparse
import csv
import io
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image
from served import served

from outcrop.client import Client, Figure, Not
from outcrop.client.inputs import path_id
from outcrop.tables import read_dataset
from outcrop.vectors import merged

KIND_QUERIES = ("map", "cross section", "chart", "diagram", "seismic", "stereonet", "micrograph", "photo")


def as_jpeg(image: Image.Image, quality: int) -> bytes:
    image.convert("RGB").save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return buffer.getvalue()


def rank(hits: list, figure: Figure) -> int:
    return next((n for n, hit in enumerate(hits, 1) if figure.id in (hit.figure.id, *hit.duplicate_ids)), 1000)


def regions(client: Client, where: list, queries: list[Figure], chance: random.Random) -> None:
    ranks, errors = [], []
    for figure in queries:
        image = Image.open(io.BytesIO(client.image(figure.id)))
        x, y = chance.uniform(0, 0.6), chance.uniform(0, 0.6)
        box = (x, y, x + 0.4, y + 0.4)
        crop = image.crop(tuple(round(edge * side) for edge, side in zip(box, image.size * 2, strict=True)))
        hits = client.search(image=as_jpeg(crop, 90), region=(0, 0, 1, 1), where=where)
        ranks.append(rank(hits, figure))
        if ranks[-1] == 1:
            errors.append(max(abs(a - b) for a, b in zip(hits[0].match, box, strict=True)))
    print(
        f"crops of 40% a side: source first {mean(r == 1 for r in ranks):.2f}, "
        f"in ten {mean(r <= 10 for r in ranks):.2f}; "
        f"of the first, placed within 2%: {mean(error <= 0.02 for error in errors):.2f}"
    )


def captions(client: Client, where: list, figures: list[Figure], chance: random.Random) -> None:
    """Distinctive words: five of the ten that the fewest other captions have."""
    words = {f.id: set(re.findall(r"[^\W\d_]{4,}", f.caption.removeprefix(f.caption_label).lower())) for f in figures}
    frequency = Counter(word for own in words.values() for word in own)
    ranks = []
    for figure in (figure for figure in figures if len(words[figure.id]) >= 5):
        rarest = sorted(words[figure.id], key=lambda word: (frequency[word], word))[:10]
        ranks.append(rank(client.search(" ".join(chance.sample(rarest, 5)), where=where), figure))
    print(f"five caption words: in the first three {mean(r <= 3 for r in ranks):.3f} of {len(ranks)}")


def kinds(client: Client, where: list, figures: list[Figure], key: Path) -> None:
    """Precision among the first ten, or as many as the key has of that kind."""
    rows = list(csv.DictReader(key.read_text("utf-8").splitlines()))

    def kind(figure: Figure) -> str:
        page = [row for row in rows if (row["document"], int(row["page"])) == (Path(figure.source).name, figure.page)]
        return min(page, key=lambda row: abs(float(row["y0"]) - figure.box[1]), default={"kind": ""})["kind"]

    truth = {figure.id: kind(figure).replace("_", " ") for figure in figures}
    pictures = merged(np.array([client.embed(client.image(figure.id)) for figure in figures]))
    scores = {}
    for query in KIND_QUERIES:
        if depth := min(10, list(truth.values()).count(query)):
            fused = [hit.figure.id for hit in client.search(query, where=where, limit=depth, keep_duplicates=True)]
            alone = [figures[n].id for n in np.argsort(-pictures @ client.embed_texts([query])[0])[:depth]]
            scores[query] = [round(mean(truth[found] == query for found in ids), 2) for ids in (fused, alone)]
    print(f"a kind's name: precision {mean(s[0] for s in scores.values()):.2f}", end=", ")
    print(f"the picture alone {mean(s[1] for s in scores.values()):.2f}; each as fused and alone: {scores}")


def retrieval(client: Client, where: list, figures: list[Figure], folder: Path) -> None:
    examples = {path_id(example.path): example for example in read_dataset(folder)}
    scores = []
    for figure in figures:
        own = examples[figure.source]
        others = [*where, ("document", Not([name for name, e in examples.items() if e.group == own.group]))]

        def right(hits: list, label: str = own.label) -> list[str]:
            return [hit.figure.id for hit in hits if examples[hit.figure.source].label == label]

        hits = client.search(figure=figure.id, where=others, limit=20)
        good = right(hits[:10])
        bad = [hit.figure.id for hit in hits[:10] if hit.figure.id not in good]
        again = client.search(figure=figure.id, good=good, bad=bad, where=others, limit=20)
        unseen = [hit for hit in again if hit.figure.id not in good][:10]
        scores.append([len(right(part)) / 10 for part in (hits[:10], again[:10], hits[10:], unseen)])
    first, second, unjudged, unjudged_after = (mean(column) for column in zip(*scores, strict=True))
    print(f"precision at 10, without the query's group: {first:.3f}; after feedback on those ten: {second:.3f}")
    print(f"among figures that were not judged: {unjudged:.3f} before feedback, {unjudged_after:.3f} after")


def duplicates(client: Client, figures: list[Figure], queries: list[Figure]) -> None:
    """In a collection of its own, with the cheapest space: copies are told by their pixels."""
    with Client(client.address, collection="benchmark-copies") as scratch:
        scratch.delete_collection(scratch.collection)
        scratch.create_collection(spaces=["clip@centre"], ocr=False)
        for figure in queries:
            image = Image.open(io.BytesIO(file := client.image(figure.id)))
            scratch.add(file, id=figure.id, wait=False)
            scratch.add(
                as_jpeg(image.resize((image.width // 2, image.height // 2)), 60), id=f"{figure.id} copy", wait=False
            )
        scratch.settle()
        groups = [{figure.document_id for figure in group} for group in scratch.duplicates()]
        scratch.delete_collection(scratch.collection)
    recall = mean(any({figure.id, f"{figure.id} copy"} <= group for group in groups) for figure in queries)
    print(f"copies at half size and quality 60: recall {recall:.3f}; groups among the {len(figures)} originals:")
    for group in client.duplicates({"document": list({figure.document_id for figure in figures})}):
        print("  ", [f"{Path(figure.source).name} {figure.page or ''}" for figure in group])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--only", nargs="+", default=["regions", "words", "retrieval", "duplicates"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, served(options.home or Path(scratch)) as server:
        server.run("add", options.folder)
        client = Client(server.address)
        figures = [figure for figure in client.figures() if Path(figure.source).is_relative_to(path_id(options.folder))]
        where = [("document", list({figure.document_id for figure in figures}))]
        queries = random.Random(0).sample(figures, min(options.queries, len(figures)))
        print(f"{len(figures)} figures, {len(queries)} queries")
        if "regions" in options.only:
            regions(client, where, queries, random.Random(1))
        if "words" in options.only and any(figure.caption for figure in figures):
            captions(client, where, figures, random.Random(2))
        if "words" in options.only and (options.folder / "figures.csv").is_file():
            kinds(client, where, figures, options.folder / "figures.csv")
        if "retrieval" in options.only and (options.folder / "labels.csv").is_file():
            retrieval(client, where, figures, options.folder)
        if "duplicates" in options.only:
            duplicates(client, figures, queries)


if __name__ == "__main__":
    main()

"""The time to train on 25,000 stored vectors in 45 classes of very unequal size, against scikit-learn.

    python benchmarks/training_time.py [TYPE...]

The vectors are synthetic, in the default space's shape, each in an object of its own as in a collection of images.
"Job" is all that `outcrop train` asks of the classification service: reading, five folds, the final model, storing.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from outcrop.classification.learning.examples import make_examples
from outcrop.classification.learning.training import train
from outcrop.classification.training_job import train_version
from outcrop.internal.v1.training_pb2 import TrainRequest
from outcrop.store.blobs import Blobs
from outcrop.v1.resources_pb2 import Embedding

COUNT, UNSEEN, CLASSES = 25_000, 20_000, 45


def vectors() -> tuple[np.ndarray, np.ndarray]:
    """Overlapping classes, whose variance lies mostly in a few directions as a backbone's does."""
    random, total = np.random.default_rng(0), COUNT + UNSEEN
    shares = np.arange(1, CLASSES + 1) ** -1.4
    labels = random.choice(CLASSES, total, p=shares / shares.sum())
    basis = random.normal(size=(64, 1024)) / np.sqrt(np.arange(1, 65))[:, None]
    causes = 0.5 * random.normal(size=(CLASSES, 64))[labels] + random.normal(size=(total, 64))
    x = (causes @ basis).astype(np.float32) + random.standard_normal((total, 1024), np.float32)
    return x.reshape(total, 2, 512), np.array([f"class {label:02d}" for label in labels])


def stored(folder: Path, x: np.ndarray, labels: np.ndarray) -> TrainRequest:
    request = TrainRequest(collection_uid="benchmark", classifier={"name": "timed", "spaces": [{"name": "clip"}]})
    for row, (scales, label) in enumerate(zip(x, labels, strict=True)):
        data = Embedding(values=scales.ravel().tolist(), dimension=512, window_vectors=bytes(4096)).SerializeToString()
        (folder / str(row)).write_bytes(data)
        request.examples.add(id=str(row), labels=[label], embeddings=[{"key": str(row), "length": len(data)}])
    return request


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    wall, processor = time.perf_counter(), time.process_time()
    return work(*arguments), f"{time.perf_counter() - wall:.1f} s ({time.process_time() - processor:.1f} s of CPU)"


def main() -> None:
    x, labels = vectors()
    flat, truth = x.reshape(len(x), -1), labels[COUNT:]
    examples = make_examples([[label] for label in labels[:COUNT]])
    print("| Classifier | One model | Macro-F1 | Job |\n| --- | --- | --- | --- |")
    peer, took = timed(make_pipeline(StandardScaler(), LogisticRegression(C=0.05)).fit, flat[:COUNT], labels[:COUNT])
    print(f"| scikit-learn | {took} | {100 * f1_score(truth, peer.predict(flat[COUNT:]), average='macro'):.1f} | |")
    with tempfile.TemporaryDirectory() as folder:
        blobs, request = Blobs(Path(folder)), stored(Path(folder), x[:COUNT], labels[:COUNT])
        for version, name in enumerate(sys.argv[1:] or ["linear"], 1):
            model, took = timed(train, {"clip": x[:COUNT]}, examples, name)
            score = f1_score(truth, np.array(model.classes)[model.predict({"clip": x[COUNT:]}).best], average="macro")
            request.classifier.version, request.classifier.settings.type = version, name
            _, job = timed(train_version, request, blobs, None, lambda *_: None, lambda: None)
            print(f"| `{name}` | {took} | {100 * score:.1f} | {job} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

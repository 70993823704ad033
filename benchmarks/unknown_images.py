"""How often a classifier answers `unknown`: for its own classes, for a class left out, and for other folders.

python benchmarks/unknown_images.py FOLDER...
"""

import sys
from pathlib import Path

import numpy as np

from outcrop.classification.learning.examples import make_examples
from outcrop.classification.learning.folds import linked, splits, stratified_folds
from outcrop.classification.learning.novelty import fit_novelty
from outcrop.client import Client
from outcrop.client.channel import connect
from outcrop.client.evaluation import folder_examples
from outcrop.features import scale_vectors
from outcrop.v1.extraction_pb2 import EmbedImageRequest
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceStub


def main() -> None:
    listed = {Path(folder).name: folder_examples(folder) for folder in sys.argv[1:]}
    vectors = {}
    with Client() as client:
        embed = ExtractionServiceStub(connect(client.address)).EmbedImage
        for name, own in listed.items():
            requests = (EmbedImageRequest(image={"file": x.image.read_bytes()}, cache=True) for x in own)
            vectors[name] = np.array([scale_vectors(embed(request).embedding) for request in requests])
    print("| Trained on | Its own classes | A class left out | Other folders |\n| --- | --- | --- | --- |")
    for name, own in listed.items():
        examples = make_examples([x.labels for x in own], linked(len(own), [x.group for x in own]))
        others = np.concatenate([x for other, x in vectors.items() if other != name])
        folds, rates = list(splits(stratified_folds(examples.targets, examples.groups, 5, 0))), []
        for index, left_out in enumerate(examples.targets.T):
            training, test = (rows[~left_out[rows]] for rows in folds[index % len(folds)])
            fitted = examples.subset(training)
            novelty = fit_novelty({"clip": vectors[name][training]}, fitted.targets, fitted.groups, 0)
            rates.append(
                [(novelty({"clip": x}) > 1).mean() for x in (vectors[name][test], vectors[name][left_out], others)]
            )
        print("|", " | ".join([name, *(f"{rate:.1%}" for rate in np.mean(rates, axis=0))]), "|")


if __name__ == "__main__":
    main()

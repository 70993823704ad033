"""Vectors with known classes."""

import numpy as np

from outcrop.classification.learning.examples import make_examples


def blobs(sizes, *, noise=0.5, seed=0, scales=2, dimension=12):
    """Features and labels: `sizes` maps a label to its count. A label's centre does not depend on the seed."""
    random = np.random.default_rng(seed)
    labels = [label for label, size in sizes.items() for _ in range(size)]
    centres = {label: centre(label, scales, dimension) for label in sizes}
    vectors = np.array([centres[label] for label in labels]) + random.normal(0, noise, (len(labels), scales, dimension))
    return {"clip": vectors.astype(np.float32)}, labels


def centre(label, scales=2, dimension=12):
    return np.random.default_rng(list(label.encode())).normal(size=(scales, dimension))


def examples_of(labels, groups=None, **options):
    return make_examples([label.split("+") for label in labels], groups, **options)


def predicted(model, features):
    return [model.classes[index] for index in model.predict(features).best]


def accuracy(model, features, labels):
    return np.mean(np.array(predicted(model, features)) == labels)

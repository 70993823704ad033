"""Stored classifiers at work."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outcrop.classification.learning.arrays import Features
from outcrop.classification.learning.model import Model, Predictions
from outcrop.classification.learning.storage import load_model
from outcrop.features import scale_vectors
from outcrop.store.blobs import Blobs
from outcrop.store.classifiers import read_model, read_version
from outcrop.v1.resources_pb2 import Embedding, Prediction, Space

_LOADED = 32


@dataclass(frozen=True)
class Trained:
    version: int
    spaces: Sequence[Space]
    model: Model

    def features(self, figures: Sequence[Mapping[str, Embedding]]) -> Features:
        """Each figure gives its embeddings by fingerprint."""
        return {s.name: np.array([scale_vectors(own[s.fingerprint]) for own in figures]) for s in self.spaces}

    def label(self, figures: Sequence[Mapping[str, Embedding]]) -> dict[int, Prediction]:
        """The answer for each figure that has vectors in the classifier's spaces, by its place."""
        places = [
            place
            for place, own in enumerate(figures)
            if all(s.fingerprint in own and own[s.fingerprint].values for s in self.spaces)
        ]
        if not places:
            return {}
        predictions = self.model.predict(self.features([figures[place] for place in places]))
        return {place: self._answer(predictions, row) for row, place in enumerate(places)}

    def rank(self, image: Mapping[str, Embedding]) -> list[Prediction]:
        """The answer, then the other classes."""
        predictions = self.model.predict(self.features([image]))
        answer, likely = self._answer(predictions, 0), predictions.probabilities[0]
        return [answer] + [
            Prediction(label=self.model.classes[index], confidence=likely[index], version=self.version)
            for index in np.argsort(-likely, kind="stable")
            if self.model.classes[index] != answer.label
        ]

    def _answer(self, predictions: Predictions, row: int) -> Prediction:
        (label, confidence), *others = predictions.labels(row)
        return Prediction(
            label=label, confidence=confidence, version=self.version, other_labels=[other for other, _ in others]
        )


class Classifiers:
    """Versions never change and their numbers are never used again, so the loaded ones need no check."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.load = functools.lru_cache(_LOADED)(self._load)

    def _load(self, uid: str, name: str, version: int) -> Trained:
        spaces = read_version(self._blobs, uid, name, version).classifier.spaces
        return Trained(version, spaces, load_model(read_model(self._blobs, uid, name, version)))

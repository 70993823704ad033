"""Classifying images."""

from collections.abc import Iterable

from outcrop.client.base import texts
from outcrop.client.inputs import ImageInput, image_message
from outcrop.client.jobs import JobCalls
from outcrop.client.results import Prediction
from outcrop.v1 import classification_pb2 as pb
from outcrop.v1.classification_pb2_grpc import ClassificationServiceStub


class ClassificationCalls(JobCalls):
    def classify(
        self, image: ImageInput, *, labels: Iterable[str] = (), classifier: str = "", caption: str = ""
    ) -> list[Prediction]:
        """The likeliest class first: among `labels` in plain words, a trained classifier's, or else the kinds."""
        request = pb.ClassifyRequest(
            collection=self.collection,
            image=image_message(image),
            labels=texts(labels),
            classifier=classifier,
            caption=caption,
        )
        return [
            Prediction.of(found) for found in ClassificationServiceStub(self._channel).Classify(request).predictions
        ]

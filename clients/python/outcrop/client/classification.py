"""Classifying images, and training classifiers on a collection's labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from outcrop.client.base import pages, texts
from outcrop.client.evaluation import Evaluation, EvaluationCalls
from outcrop.client.inputs import ImageInput, image_message
from outcrop.client.jobs import Job, JobCalls
from outcrop.client.results import Figure, Prediction
from outcrop.client.where import Where, conditions
from outcrop.v1 import classification_pb2 as pb
from outcrop.v1.classification_pb2_grpc import ClassificationServiceStub
from outcrop.v1.evaluation_pb2 import ClassStructure


@dataclass(frozen=True)
class Classifier:
    """One version of a trained classifier."""

    name: str
    version: int
    active: bool
    created: datetime
    type: str
    spaces: list[str]
    description: str
    classes: list[str]
    examples: int
    evaluation: Evaluation | None
    notes: list[str]
    problem: str | None
    """Why it cannot label the collection now."""

    @classmethod
    def of(cls, message: pb.Classifier) -> Self:
        return cls(
            message.name,
            message.version,
            message.active,
            message.create_time.ToDatetime(UTC),
            message.settings.type,
            [space.name for space in message.spaces],
            message.description,
            list(message.classes),
            message.examples,
            Evaluation.of(message.evaluation) if message.HasField("evaluation") else None,
            list(message.notes),
            message.problem or None,
        )


@dataclass(frozen=True)
class Suggestion:
    figure: Figure
    prediction: Prediction
    reason: str


class ClassificationCalls(EvaluationCalls, JobCalls):
    """A `version` of 0 is the active one, or else the newest."""

    @property
    def _classification(self) -> ClassificationServiceStub:
        return ClassificationServiceStub(self._channel)

    def classify(
        self,
        image: ImageInput,
        *,
        labels: Iterable[str] = (),
        classifier: str = "",
        version: int = 0,
        caption: str = "",
    ) -> list[Prediction]:
        """The likeliest class first: among `labels` in plain words, a trained classifier's, or else the kinds."""
        request = pb.ClassifyRequest(
            collection=self.collection,
            image=image_message(image),
            labels=texts(labels),
            classifier=classifier,
            version=version,
            caption=caption,
        )
        return [Prediction.of(found) for found in self._classification.Classify(request).predictions]

    def train(
        self,
        name: str,
        *,
        type: str = "auto",
        space: str = "",
        where: Where = None,
        labels: Iterable[str] = (),
        taxonomy: Mapping[str, str] | None = None,
        several_labels: bool | None = None,
        folds: int = 0,
        seed: int = 0,
        activate: bool = True,
    ) -> Job:
        """Starts training the next version on the labelled figures: see `wait_for_job`.

        `taxonomy` gives each label's parent. `labels` keeps to some of the collection's labels.
        """
        settings = pb.TrainingSettings(
            type=type,
            space=space,
            filter=conditions(where),
            labels=texts(labels),
            structure=ClassStructure(parents=taxonomy, several_labels=several_labels),
            folds=folds,
            seed=seed,
        )
        request = pb.TrainClassifierRequest(collection=self.collection, name=name, settings=settings, activate=activate)
        return Job.of(self._classification.TrainClassifier(request).job)

    def classifier(self, name: str, version: int = 0) -> Classifier:
        request = pb.GetClassifierRequest(collection=self.collection, name=name, version=version)
        return Classifier.of(self._classification.GetClassifier(request).classifier)

    def classifiers(self, name: str = "") -> Iterator[Classifier]:
        """Every version, without the scores of each class."""
        request = pb.ListClassifiersRequest(collection=self.collection, name=name)
        return map(Classifier.of, pages(self._classification.ListClassifiers, request, "classifiers"))

    def activate_classifier(self, name: str, version: int = 0) -> Classifier:
        """Starts relabelling the collection with that version, or else with the newest. See `settle`."""
        request = pb.ActivateClassifierRequest(collection=self.collection, name=name, version=version)
        return Classifier.of(self._classification.ActivateClassifier(request).classifier)

    def restore_classifier(self, name: str) -> Classifier:
        """Activates the version that was active before the last change."""
        request = pb.ActivateClassifierRequest(collection=self.collection, name=name, restore=True)
        return Classifier.of(self._classification.ActivateClassifier(request).classifier)

    def deactivate_classifier(self, name: str) -> None:
        self._classification.DeactivateClassifier(pb.DeactivateClassifierRequest(collection=self.collection, name=name))

    def delete_classifier(self, name: str, version: int = 0) -> None:
        """One version, or else all of them."""
        request = pb.DeleteClassifierRequest(collection=self.collection, name=name, version=version)
        self._classification.DeleteClassifier(request)

    def suggest(
        self, name: str, *, wrong: bool = False, version: int = 0, limit: int = 20, where: Where = None
    ) -> list[Suggestion]:
        """The figures to label next or, with `wrong`, those whose label is probably wrong."""
        request = pb.SuggestLabelsRequest(
            collection=self.collection,
            name=name,
            version=version,
            kind=pb.SUGGESTION_KIND_WRONG if wrong else pb.SUGGESTION_KIND_NEXT,
            limit=limit,
            filter=conditions(where),
        )
        return [
            Suggestion(Figure.of(found.figure), Prediction.of(found.prediction), found.reason)
            for found in self._classification.SuggestLabels(request).suggestions
        ]

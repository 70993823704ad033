"""ClassificationService and EvaluationService."""

from collections.abc import Iterator
from typing import Any

from outcrop.errors import InvalidArgument
from outcrop.gateway import filters, paging
from outcrop.gateway.archive import Archive, reader_groups
from outcrop.gateway.jobs import Jobs
from outcrop.gateway.training import Trainer
from outcrop.gateway.versions import Versions
from outcrop.internal.v1.labelling_pb2 import LabelImageRequest
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context, time_left
from outcrop.spaces import DEFAULT_SPACE
from outcrop.v1 import classification_pb2 as pb
from outcrop.v1.classification_pb2_grpc import ClassificationServiceServicer
from outcrop.v1.evaluation_pb2 import EvaluateRequest, EvaluateResponse
from outcrop.v1.evaluation_pb2_grpc import EvaluationServiceServicer, EvaluationServiceStub


def servicers(archive: Archive, jobs: Jobs, environment: Environment) -> list[object]:
    return [Classification(archive, Trainer(archive, jobs, environment), jobs), Evaluation(environment)]


class Classification(ClassificationServiceServicer):
    def __init__(self, archive: Archive, trainer: Trainer, jobs: Jobs) -> None:
        self._jobs = jobs
        self._archive = archive
        self._trainer = trainer

    def Classify(self, request: pb.ClassifyRequest, context: Context) -> pb.ClassifyResponse:
        if request.labels and request.classifier:
            raise InvalidArgument("Give labels or a classifier, not both.")
        record = self._archive.collection(request.collection)
        if not record.collection.spaces:
            record.collection.spaces.append(self._archive.features.space(DEFAULT_SPACE))
        forwarded = LabelImageRequest(
            collection=record,
            image=request.image,
            labels=request.labels,
            classifier=request.classifier,
            caption=request.caption,
        )
        if request.classifier:
            forwarded.version = Versions(self._archive, record, request.classifier).number(request.version)
        response = self._archive.labelling.LabelImage(forwarded, timeout=time_left(context))
        return pb.ClassifyResponse(predictions=response.predictions)

    def TrainClassifier(self, request: pb.TrainClassifierRequest, context: Context) -> pb.TrainClassifierResponse:
        job = self._trainer.start(self._versions(request), request.settings, request.activate, reader_groups(context))
        return pb.TrainClassifierResponse(job=job)

    def GetClassifier(self, request: pb.GetClassifierRequest, context: Context) -> pb.GetClassifierResponse:
        return pb.GetClassifierResponse(classifier=self._shown(self._versions(request), request.version, context))

    def ListClassifiers(self, request: pb.ListClassifiersRequest, context: Context) -> pb.ListClassifiersResponse:
        record, after = self._archive.collection(request.collection), paging.position(request.page_token, ("", 0))
        if request.name:
            self._versions(request).number(0)

        def items() -> Iterator[tuple[tuple[str, int], pb.Classifier]]:
            for name in [request.name] if request.name else Versions.names(self._archive, record):
                versions = Versions(self._archive, record, name)
                for number in versions.numbers():
                    if (name, number) > after:
                        classifier = self._shown(versions, number, context)
                        del classifier.evaluation.classes[:]
                        if not classifier.evaluation.scores:
                            classifier.ClearField("evaluation")
                        yield (name, number), classifier

        page, next_token = paging.take_page(items(), paging.page_size(request.page_size))
        return pb.ListClassifiersResponse(classifiers=page, next_page_token=next_token)

    def ActivateClassifier(
        self, request: pb.ActivateClassifierRequest, context: Context
    ) -> pb.ActivateClassifierResponse:
        versions = self._versions(request)
        versions.activate(versions.former() if request.restore else request.version or versions.newest())
        return pb.ActivateClassifierResponse(classifier=self._shown(versions, 0, context))

    def DeactivateClassifier(
        self, request: pb.DeactivateClassifierRequest, context: Context
    ) -> pb.DeactivateClassifierResponse:
        self._versions(request).deactivate()
        return pb.DeactivateClassifierResponse()

    def DeleteClassifier(self, request: pb.DeleteClassifierRequest, context: Context) -> pb.DeleteClassifierResponse:
        self._versions(request).delete(request.version)
        return pb.DeleteClassifierResponse()

    def SuggestLabels(self, request: pb.SuggestLabelsRequest, context: Context) -> pb.SuggestLabelsResponse:
        versions, limit = self._versions(request), paging.page_size(request.limit, default=20)
        uid, record = versions.collection.uid, versions.read(request.version)
        with self._archive.view() as view:
            clauses = filters.clauses(view, uid, request.filter, reader_groups(context))
        if request.kind == pb.SUGGESTION_KIND_WRONG:
            found = self._trainer.probably_wrong(uid, record, clauses)
        else:
            found = self._trainer.to_label_next(uid, record.classifier, clauses, limit, time_left(context))
        return pb.SuggestLabelsResponse(suggestions=paging.take_page(enumerate(found), limit)[0])

    def ListMistakes(self, request: pb.ListMistakesRequest, context: Context) -> pb.ListMistakesResponse:
        versions = self._versions(request)
        uid, record = versions.collection.uid, versions.read(request.version)
        return self._trainer.mistakes(uid, record, request, reader_groups(context))

    def _shown(self, versions: Versions, number: int, context: Context) -> pb.Classifier:
        """Its report counts the figures that it was trained on, so only who may read all of those gets that."""
        classifier, groups = versions.read(number).classifier, reader_groups(context)
        if groups is not None:
            uid, title = versions.collection.uid, f"train {classifier.name}"
            if classifier.version not in self._jobs.versions_made_for(uid, title, groups):
                for field in ("examples", "evaluation", "notes"):
                    classifier.ClearField(field)
                classifier.settings.ClearField("filter")
                classifier.notes.append("Its report is left out: it may tell of documents that you cannot read.")
        return classifier

    def _versions(self, request: Any) -> Versions:
        return Versions(self._archive, self._archive.collection(request.collection), request.name)


class Evaluation(EvaluationServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._stub = EvaluationServiceStub(environment.channel("classification"))

    def Evaluate(self, requests: Iterator[EvaluateRequest], context: Context) -> Iterator[EvaluateResponse]:
        return self._stub.Evaluate(requests, timeout=time_left(context))

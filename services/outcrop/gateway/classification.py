"""ClassificationService."""

from outcrop.errors import InvalidArgument
from outcrop.gateway.archive import Archive
from outcrop.gateway.jobs import Jobs
from outcrop.internal.v1.labelling_pb2 import LabelImageRequest
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context, time_left
from outcrop.spaces import DEFAULT_SPACE
from outcrop.v1 import classification_pb2
from outcrop.v1.classification_pb2_grpc import ClassificationServiceServicer


def servicers(archive: Archive, jobs: Jobs, environment: Environment) -> list[object]:
    return [Classification(archive)]


class Classification(ClassificationServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def Classify(
        self, request: classification_pb2.ClassifyRequest, context: Context
    ) -> classification_pb2.ClassifyResponse:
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
        response = self._archive.labelling.LabelImage(forwarded, timeout=time_left(context))
        return classification_pb2.ClassifyResponse(predictions=response.predictions)

"""Labels for figures and images: the collection's kinds, classes named in words, and trained classifiers."""

import functools
import logging

from outcrop.classification.kinds.scoring import KindScorer, rank_labels
from outcrop.classification.kinds.taxonomy import parse_taxonomy
from outcrop.classification.trained import Classifiers
from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.features import Features, WeightsChanged, scale_vectors
from outcrop.internal.v1 import labelling_pb2 as pb
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceServicer
from outcrop.serving.server import Context, time_left
from outcrop.v1.collections_pb2 import Collection
from outcrop.v1.resources_pb2 import Prediction, Space

log = logging.getLogger(__name__)

MAX_LABELS = 1000


class Labelling(LabellingServiceServicer):
    def __init__(self, features: Features, classifiers: Classifiers) -> None:
        self._features = features
        self._classifiers = classifiers
        self._scorer = functools.lru_cache(16)(self._make_scorer)

    def LabelFigures(self, request: pb.LabelFiguresRequest, context: Context) -> pb.LabelFiguresResponse:
        collection = request.collection.collection
        space = (collection.next_spaces or collection.spaces)[0]
        scorer = self._kinds(collection, space)
        figures = [
            scorer.classify(scale_vectors(figure.embeddings[space.fingerprint]), figure.caption, figure.text)
            for figure in request.figures
        ]
        for name, version in collection.active_classifiers.items():
            try:
                trained = self._classifiers.load(request.collection.uid, name, version)
            except (FileNotFoundError, FailedPrecondition) as error:
                # Deleted a moment ago, or damaged: neither should keep documents out of the index.
                log.warning("The classifier %s labels nothing: %s", name, error)
                continue
            for place, prediction in trained.label([figure.embeddings for figure in request.figures]).items():
                figures[place].predictions[name].CopyFrom(prediction)
        return pb.LabelFiguresResponse(figures=figures)

    def LabelImage(self, request: pb.LabelImageRequest, context: Context) -> pb.LabelImageResponse:
        collection, timeout = request.collection.collection, time_left(context)
        if request.classifier:
            return pb.LabelImageResponse(predictions=self._by_classifier(request, timeout))
        labels = list(dict.fromkeys(filter(None, map(str.strip, request.labels))))
        if request.labels and not 2 <= len(labels) <= MAX_LABELS:
            raise InvalidArgument(f"Give from 2 to {MAX_LABELS:,} different labels to choose among, not {len(labels)}.")
        space = (collection.next_spaces or collection.spaces)[0]
        scales = scale_vectors(self._features.of_image(request.image, space, timeout=timeout))
        if labels:
            embed = functools.partial(self._features.of_texts, space=space, timeout=timeout)
            return pb.LabelImageResponse(predictions=rank_labels(labels, embed, scales))
        return pb.LabelImageResponse(predictions=self._kinds(collection, space).rank(scales, request.caption))

    def CheckTaxonomy(self, request: pb.CheckTaxonomyRequest, context: Context) -> pb.CheckTaxonomyResponse:
        parse_taxonomy(request.taxonomy)
        return pb.CheckTaxonomyResponse()

    def _by_classifier(self, request: pb.LabelImageRequest, timeout: float | None) -> list[Prediction]:
        trained = self._classifiers.load(request.collection.uid, request.classifier, request.version)
        embeddings = {}
        for space in trained.spaces:
            try:
                embeddings[space.fingerprint] = self._features.of_image(request.image, space, timeout=timeout)
            except WeightsChanged:
                raise FailedPrecondition(
                    f"The space {space.name} has changed since version {request.version} of {request.classifier} was "
                    f"trained. Run `outcrop reindex`, then `outcrop train {request.classifier}`."
                ) from None
        return trained.rank(embeddings)

    def _kinds(self, collection: Collection, space: Space) -> KindScorer:
        return self._scorer(collection.taxonomy, space.SerializeToString())

    def _make_scorer(self, taxonomy: str, space: bytes) -> KindScorer:
        embed = functools.partial(self._features.of_texts, space=Space.FromString(space), cache=True)
        return KindScorer(parse_taxonomy(taxonomy), embed)

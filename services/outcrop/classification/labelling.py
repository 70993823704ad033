"""Labels for figures and images: the collection's kinds, classes named in words, and trained classifiers."""

import functools

from outcrop.classification.kinds.scoring import KindScorer, rank_labels
from outcrop.classification.kinds.taxonomy import parse_taxonomy
from outcrop.errors import InvalidArgument, NotFound
from outcrop.features import Features, scale_vectors
from outcrop.internal.v1 import labelling_pb2 as pb
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceServicer
from outcrop.serving.server import Context, time_left
from outcrop.v1.collections_pb2 import Collection
from outcrop.v1.resources_pb2 import Space

MAX_LABELS = 1000


class Labelling(LabellingServiceServicer):
    def __init__(self, features: Features) -> None:
        self._features = features
        self._scorer = functools.lru_cache(16)(self._make_scorer)

    def LabelFigures(self, request: pb.LabelFiguresRequest, context: Context) -> pb.LabelFiguresResponse:
        collection = request.collection.collection
        space = (collection.next_spaces or collection.spaces)[0]
        scorer = self._kinds(collection, space)
        figures = [
            scorer.classify(scale_vectors(figure.embeddings[space.fingerprint]), figure.caption, figure.text)
            for figure in request.figures
        ]
        return pb.LabelFiguresResponse(figures=figures)

    def LabelImage(self, request: pb.LabelImageRequest, context: Context) -> pb.LabelImageResponse:
        collection, timeout = request.collection.collection, time_left(context)
        if request.classifier:
            raise NotFound(f"There is no classifier {request.classifier!r}.")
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

    def _kinds(self, collection: Collection, space: Space) -> KindScorer:
        return self._scorer(collection.taxonomy, space.SerializeToString())

    def _make_scorer(self, taxonomy: str, space: bytes) -> KindScorer:
        embed = functools.partial(self._features.of_texts, space=Space.FromString(space), cache=True)
        return KindScorer(parse_taxonomy(taxonomy), embed)

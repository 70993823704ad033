"""A document's figures in the fitted spaces: raw features once, and a vector for each version and scale."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

from outcrop.fitted_features import FittedFeatures
from outcrop.fitted_spaces import parse_fitted_space
from outcrop.internal.v1.describing_pb2 import DescribeRequest, Picture, Sample
from outcrop.internal.v1.store_pb2 import DocumentRecord, FigureRecord
from outcrop.magnification import scale_of
from outcrop.store.blobs import Blobs, pack
from outcrop.store.records import read_embedding
from outcrop.v1.resources_pb2 import Embedding, Space


def describe_figures(
    blobs: Blobs,
    features: FittedFeatures,
    document: DocumentRecord,
    figures: Iterable[FigureRecord],
    spaces: Sequence[Space],
    checkpoint: Callable[[], None],
) -> None:
    """Adds to each figure what it lacks. Raw features have packs of their own, which outlive every version."""
    head = DocumentRecord(document=document.document, folder=document.folder)
    scale, options = scale_of(head.document.metadata), [parse_fitted_space(space.name) for space in spaces]
    keys = {key for space in spaces for key in (space.fingerprint, space.raw_fingerprint)}
    with ExitStack() as stack:
        packs = {key: stack.enter_context(pack(blobs, f"{document.folder}{key}")) for key in keys}
        for figure in figures:
            checkpoint()
            wanted = [space for space, own in zip(spaces, options, strict=True) if own.covers(figure.figure)]
            for key in keys.difference(*((space.fingerprint, space.raw_fingerprint) for space in wanted)):
                figure.embeddings.pop(key, None)
            fresh: dict[str, Embedding] = {}  # what cannot be read from the store until its pack is published

            def held(key: str, figure: FigureRecord = figure, fresh: dict = fresh) -> Embedding | None:
                return fresh.get(key) or read_embedding(blobs, figure, key)

            for space in wanted:
                if (vector := held(space.fingerprint)) and vector.micrometres_per_pixel == scale:
                    continue
                if not (raw := held(space.raw_fingerprint)):
                    request = DescribeRequest(picture=Picture(figure=figure, document=head), bulk=True)
                    raw = fresh[space.raw_fingerprint] = Embedding(raw=features.describe(request, space).raw)
                if space.version:
                    [fresh[space.fingerprint]] = features.encode(
                        space, [Sample(raw=raw.raw, micrometres_per_pixel=scale)]
                    )
            for key, embedding in fresh.items():
                figure.embeddings[key].CopyFrom(packs[key].add(embedding.SerializeToString()))

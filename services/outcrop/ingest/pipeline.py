"""Brings one document up to date. Each step does only what the record lacks, so any step can run twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing

import numpy as np
from numpy.typing import NDArray

from outcrop.batches import batches
from outcrop.documents.figure import Skipped
from outcrop.features import Features, WeightsChanged, short_side
from outcrop.ingest.describing import describe_figures
from outcrop.ingest.parsing import Parsed, parse
from outcrop.internal.v1.dispatch_pb2 import Ingested, Task
from outcrop.internal.v1.labelling_pb2 import EmbeddedFigure, LabelFiguresRequest
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.internal.v1.store_pb2 import CollectionRecord, FigureRecord
from outcrop.pictures.stored import read_stored
from outcrop.pictures.transport import to_message
from outcrop.sandbox import Sandbox
from outcrop.serving.metrics import stage
from outcrop.store.blobs import Blobs, Pack, pack
from outcrop.store.records import all_spaces, read_embedding, source_span
from outcrop.v1.documents_pb2 import DOCUMENT_STATE_READY
from outcrop.v1.resources_pb2 import Embedding, Figure, Image, Space

MAX_WARNINGS = 20
_LABEL_BATCH = 64


class Pipeline:
    def __init__(self, blobs: Blobs, sandbox: Sandbox, features: Features, labelling: LabellingServiceStub) -> None:
        self._blobs = blobs
        self._sandbox = sandbox
        self._features = features
        self._labelling = labelling

    def run(self, task: Task, checkpoint: Callable[[], None]) -> Ingested:
        """Writes pictures and vectors to the store. `checkpoint` is called between figures, and may raise."""
        usable = self._usable_spaces(task.collection)
        spaces = [space for space in usable if not space.raw_fingerprint]
        with ExitStack() as stack:
            folder = task.document.folder
            packs = {s.fingerprint: stack.enter_context(pack(self._blobs, f"{folder}{s.fingerprint}")) for s in spaces}

            def embed(figure: FigureRecord, pixels: NDArray[np.uint8]) -> None:
                checkpoint()
                image = Image(pixels=to_message(pixels))
                for space in spaces:
                    if space.fingerprint not in figure.embeddings:
                        with stage("embed"):
                            embedding = self._features.of_image(image, space, windows=True, bulk=True)
                        span = packs[space.fingerprint].add(embedding.SerializeToString())
                        figure.embeddings[space.fingerprint].CopyFrom(span)

            if task.document.document.state == DOCUMENT_STATE_READY:
                result = self._refresh(task, spaces, embed)
            else:
                result = self._extract(task, spaces, embed, stack.enter_context(pack(self._blobs, f"{folder}pictures")))
        self._label(task.collection, result.figures)
        # After the kinds, on which a fitted space may depend, and before the classifiers that depend on it.
        if fitted := [space for space in usable if space.raw_fingerprint]:
            with stage("describe"):
                describe_figures(self._blobs, self._features.fitted, task.document, result.figures, fitted, checkpoint)
            if task.collection.collection.active_classifiers:
                self._label(task.collection, result.figures)
        return result

    def _extract(self, task: Task, spaces: list[Space], embed: Callable, pictures: Pack) -> Ingested:
        result, warnings = Ingested(), []
        ocr = task.collection.collection.ocr
        with self._blobs.as_file(source_span(task.document).key) as path:
            items = self._sandbox.stream(parse, path, short_side(spaces), ocr=ocr, pictures=True, for_store=True)
            with closing(items):
                for item in _one_ahead(items):
                    if isinstance(item, Skipped):
                        warnings.append(item.message[:300])
                        continue
                    figure = result.figures.add(
                        figure=Figure.FromString(item.figure),
                        signature=item.signature,
                        thumbnail=pictures.add(item.thumbnail),
                        keypoints=pictures.add(item.keypoints),
                        picture=pictures.add(item.picture) if item.picture else None,
                    )
                    embed(figure, item.pixels)
        result.warnings.extend(warnings[:MAX_WARNINGS])
        if len(warnings) > MAX_WARNINGS:
            result.warnings.append(f"and {len(warnings) - MAX_WARNINGS} more")
        return result

    def _refresh(self, task: Task, spaces: list[Space], embed: Callable) -> Ingested:
        """For a collection that has changed: its new spaces are added, and its dropped ones removed."""
        result = Ingested(figures=task.document.figures, warnings=task.document.document.warnings)
        kept = {key for space in all_spaces(task.collection) for key in (space.fingerprint, space.raw_fingerprint)}
        for figure in result.figures:
            for fingerprint in set(figure.embeddings) - kept:
                del figure.embeddings[fingerprint]
            if missing := [space for space in spaces if space.fingerprint not in figure.embeddings]:
                embed(figure, read_stored(self._blobs, self._sandbox, task.document, figure, short_side(missing)))
        return result

    def _label(self, collection: CollectionRecord, figures: Iterable[FigureRecord]) -> None:
        for batch in batches(figures, _LABEL_BATCH):
            embedded = [
                EmbeddedFigure(caption=f.figure.caption, text=f.figure.text, embeddings=self._embeddings(f, collection))
                for f in batch
            ]
            with stage("label"):
                response = self._labelling.LabelFigures(LabelFiguresRequest(collection=collection, figures=embedded))
            for figure, labelled in zip(batch, response.figures, strict=True):
                for field in ("kind", "subkind", "kind_confidence", "predictions"):
                    figure.figure.ClearField(field)
                figure.figure.MergeFrom(labelled)

    def _embeddings(self, figure: FigureRecord, collection: CollectionRecord) -> Mapping[str, Embedding]:
        keys = [space.fingerprint for space in all_spaces(collection)]
        return {key: found for key in keys if (found := read_embedding(self._blobs, figure, key))}

    def _usable_spaces(self, record: CollectionRecord) -> list[Space]:
        """A space that is on its way out may have lost its weights already."""
        usable = []
        for space in all_spaces(record):
            try:
                self._features.check(space)
                usable.append(space)
            except WeightsChanged:
                if space in (record.collection.next_spaces or record.collection.spaces):
                    raise
        return usable


def _one_ahead(items: Iterator[Parsed | Skipped]) -> Iterator[Parsed | Skipped]:
    """So that the parser is free for another document while this one's last figure is embedded."""
    held = None
    while True:
        with stage("parse"):
            item = next(items, None)
        if held is not None:
            yield held
        if (held := item) is None:
            return

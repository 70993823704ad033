"""Picks the figures that the classification service trains on or suggests."""

import heapq
import itertools
import unicodedata
from collections.abc import Iterable, Sequence

from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from outcrop.fitted_spaces import is_fitted, parse_fitted_space
from outcrop.gateway import filters, paging
from outcrop.gateway.archive import Archive
from outcrop.gateway.jobs import Jobs, Report
from outcrop.gateway.versions import Versions
from outcrop.internal.v1 import training_pb2 as pb
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.training_pb2_grpc import TrainingServiceStub
from outcrop.serving.environment import Environment
from outcrop.spaces import parse_space
from outcrop.store.facets import term
from outcrop.store.records import collection_folder
from outcrop.store.view import Groups, StoredFigure
from outcrop.v1.classification_pb2 import (
    Classifier,
    ListMistakesRequest,
    ListMistakesResponse,
    Mistake,
    Suggestion,
    TrainingSettings,
)
from outcrop.v1.collections_pb2 import Collection
from outcrop.v1.jobs_pb2 import Job
from outcrop.v1.resources_pb2 import Space
from outcrop.values import from_message

MAX_CANDIDATES = 20_000
"""Suggestions of what to label next come from at most this many figures."""


class Trainer:
    def __init__(self, archive: Archive, jobs: Jobs, environment: Environment) -> None:
        self._archive = archive
        self._jobs = jobs
        self._service = TrainingServiceStub(environment.channel("classification"))

    def start(self, versions: Versions, settings: TrainingSettings, activate: bool, groups: Groups) -> Job:
        """Whatever can be refused is refused before the job starts, and before it takes a version's number."""
        archive, uid, collection = self._archive, versions.collection.uid, versions.collection.collection
        if not collection.spaces:
            raise InvalidArgument("The collection is empty. Add labelled images with `outcrop add --labels`.")
        classifier = Classifier(name=versions.name, settings=settings, spaces=_spaces(collection, settings.space))
        classifier.settings.type = settings.type or "auto"
        classifier.settings.space = "+".join(space.name for space in classifier.spaces)
        classifier.notes.extend(_notes(settings.space, classifier.spaces))
        with archive.view() as view:
            clauses = filters.clauses(view, uid, settings.filter, groups)
            examples = [
                _example(figure, classifier) for figure in view.figures(uid, clauses) if _labels(figure, settings)
            ]
        found = {_composed(label) for example in examples for label in example.labels}
        if missing := [label for label in settings.labels if _composed(label) not in found]:
            raise InvalidArgument(f"No figure to train on has the label {missing[0][:80]!r}.")
        if not examples:
            raise InvalidArgument(
                f"No figure {'that passes the filter ' * bool(settings.filter)}has a label. "
                "Give labels with `outcrop label` or `outcrop add --labels`."
            )
        self._service.CheckTraining(pb.CheckTrainingRequest(settings=settings, examples=examples))

        def work(report: Report) -> int:
            classifier.version = versions.reserve()
            for step in self._service.Train(
                pb.TrainRequest(collection_uid=uid, classifier=classifier, examples=examples)
            ):
                report(step.progress, step.step)
            with archive.view() as view:
                present = view.collection(collection.name)
            if not present or present.uid != uid:
                archive.blobs.delete(collection_folder(uid))
                raise NotFound(f"The collection {collection.name!r} has been deleted.")
            versions.add(classifier.version)
            if activate:
                Versions(archive, present, versions.name).activate(classifier.version)
            return classifier.version

        return self._jobs.start(uid, f"train {versions.name}", work, groups)

    def to_label_next(
        self, uid: str, classifier: Classifier, clauses: list[Clause], limit: int, timeout: float | None
    ) -> list[Suggestion]:
        if classifier.problem:
            raise FailedPrecondition(classifier.problem)
        with self._archive.view() as view:
            unlabelled = (f for f in view.figures(uid, clauses) if not _labels(f, classifier.settings))
            # Ids are digests, so the least of them are a fair sample.
            sample = heapq.nsmallest(MAX_CANDIDATES, (_example(f, classifier) for f in unlabelled), lambda e: e.id)
        request = pb.SuggestRequest(
            collection_uid=uid, name=classifier.name, version=classifier.version, candidates=sample, limit=limit
        )
        return self._with_figures(uid, self._service.Suggest(request, timeout=timeout).suggestions, classifier, clauses)

    def probably_wrong(self, uid: str, record: pb.VersionRecord, clauses: list[Clause]) -> list[Suggestion]:
        return self._with_figures(uid, record.probably_wrong, record.classifier, clauses)

    def mistakes(
        self, uid: str, record: pb.VersionRecord, request: ListMistakesRequest, groups: Groups
    ) -> ListMistakesResponse:
        label, taken_for = _composed(request.label), _composed(request.taken_for)
        chosen = [m for m in record.mistakes if label in ("", m.label) and taken_for in ("", m.prediction.label)]
        with self._archive.view() as view:
            found = view.figures_by_id(uid, [mistake.figure.id for mistake in chosen], groups)
        visible = (
            Mistake(figure=figure.public(), label=mistake.label, prediction=mistake.prediction)
            for mistake in chosen
            if (figure := found.get(mistake.figure.id))
        )
        items = itertools.islice(enumerate(visible, 1), max(0, paging.position(request.page_token, 0)), None)
        page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return ListMistakesResponse(mistakes=page, next_page_token=next_token)

    def _with_figures(
        self, uid: str, found: Sequence[Suggestion], classifier: Classifier, clauses: list[Clause]
    ) -> list[Suggestion]:
        """Those whose figure still exists, passes the clauses and has the labels that it had."""
        with self._archive.view() as view:
            named = view.figures_by_id(uid, [suggestion.figure.id for suggestion in found], None)
            documents = Clause(terms=sorted({term("document", f.document.document.id) for f in named.values()}))
            passing = {f.record.figure.id: f for f in view.figures(uid, [*clauses, documents])} if named else {}
        return [
            Suggestion(figure=figure.public(), prediction=suggestion.prediction, reason=suggestion.reason)
            for suggestion in found
            if (figure := passing.get(suggestion.figure.id))
            and set(_labels(figure, classifier.settings)) == set(suggestion.figure.labels)
        ]


def _spaces(collection: Collection, asked: str) -> list[Space]:
    if collection.next_spaces:
        raise FailedPrecondition("The collection is changing its spaces. `outcrop status --wait` waits for that.")
    if asked.strip() in ("", "auto"):
        return list(collection.spaces) if asked.strip() else [collection.spaces[0]]
    present = {space.name: space for space in collection.spaces}
    names = dict.fromkeys(str((parse_fitted_space if is_fitted(n) else parse_space)(n)) for n in asked.split("+"))
    for name in names:
        if name not in present:
            raise FailedPrecondition(
                f"The collection has no vectors in {name}, only in {', '.join(present)}. "
                f"`outcrop reindex --add {name}` makes them."
            )
    return [present[name] for name in names]


def _notes(asked: str, spaces: Sequence[Space]) -> Iterable[str]:
    if asked.strip() == "auto" and len(spaces) == 1:
        yield f"The collection has only {spaces[0].name} to choose from; `outcrop reindex --add dinov2` adds another."
    for space in spaces:
        if is_fitted(space.name) and parse_fitted_space(space.name).uses_labels:
            yield (
                f"The space {space.name} was itself fitted on labels, so these scores are too high. "
                "`outcrop evaluate` fits it inside each fold."
            )


def _labels(figure: StoredFigure, settings: TrainingSettings) -> list[str]:
    """Those of the figure's labels that the classifier is about."""
    own = list(map(_composed, figure.record.figure.labels))
    if own and settings.labels:
        wanted = set(map(_composed, settings.labels))
        return [label for label in own if label in wanted]
    return own


def _composed(label: str) -> str:
    return unicodedata.normalize("NFC", label)


def _example(figure: StoredFigure, classifier: Classifier) -> pb.StoredExample:
    record, metadata = figure.record, figure.document.document.metadata
    group, split = (str(from_message(metadata[name])) if name in metadata else "" for name in ("group", "split"))
    return pb.StoredExample(
        id=record.figure.id,
        labels=_labels(figure, classifier.settings),
        embeddings=[record.embeddings[s.fingerprint] for s in classifier.spaces if s.fingerprint in record.embeddings],
        thumbnail=record.thumbnail,
        folder=figure.document.folder,
        group=group,
        split=split,
    )

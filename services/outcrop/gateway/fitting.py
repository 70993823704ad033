"""The versions of a collection's fitted spaces: fitting them as jobs, on request and as the collection grows."""

import contextlib
import time
from collections.abc import Iterator

from outcrop.errors import FailedPrecondition, NotFound, Unavailable
from outcrop.fitted_features import chosen_for_fitting, wanted_figures
from outcrop.fitted_spaces import SCRATCH, parse_fitted_space
from outcrop.gateway.archive import Archive
from outcrop.gateway.collections import change_spaces
from outcrop.gateway.jobs import Jobs, Report
from outcrop.gateway.refitting import covered, due_space, sizes
from outcrop.internal.v1.describing_pb2 import Sample
from outcrop.internal.v1.store_pb2 import CollectionRecord, Span
from outcrop.magnification import scale_of
from outcrop.store.blobs import token
from outcrop.store.classifiers import read_version
from outcrop.store.records import collection_folder
from outcrop.store.view import StoredFigure
from outcrop.v1.descriptors_pb2 import SpaceVersion
from outcrop.v1.jobs_pb2 import Job
from outcrop.v1.resources_pb2 import Embedding, Space

_VERSION = "space-version"
_RETRY_SECONDS = 30


class Fitter:
    def __init__(self, archive: Archive, jobs: Jobs) -> None:
        self._archive = archive
        self._jobs = jobs
        self._not_before: dict[str, float] = {}  # by collection: infinite while a job of its own runs
        self._quiet_at = -1

    def start(self, record: CollectionRecord, space: Space, seed: int = 0) -> Job:
        with self._archive.view() as view:
            if not any(space.raw_fingerprint in f.record.embeddings for f in view.figures(record.uid, covered(space))):
                raise FailedPrecondition(f"There is nothing to fit {space.name} on. Add {wanted_figures(space)} first.")
        return self._jobs.start(record.uid, f"fit {space.name}", lambda report: self._fit(record, space, seed, report))

    def versions(self, record: CollectionRecord) -> list[SpaceVersion]:
        """Oldest first."""
        with self._archive.view() as view:
            versions = [SpaceVersion.FromString(value) for _, value in view.items(record.uid, _VERSION)]
        for version in versions:
            version.active = version.space in (record.collection.next_spaces or record.collection.spaces)
        return versions

    def activate(self, record: CollectionRecord, space: Space, counts: dict[str, int] | None = None) -> None:
        """The space is next fitted by itself when its `counts`, or else its present ones, have doubled."""
        doubled = {key: max(2 * count - 1, 0) for key, count in (counts or self._sizes(record, space)).items()}

        def change(current: CollectionRecord) -> None:
            spaces = list(current.collection.next_spaces or current.collection.spaces)
            same = [(own.name, own.raw_fingerprint) == (space.name, space.raw_fingerprint) for own in spaces]
            if current.uid != record.uid or not any(same):
                raise FailedPrecondition(
                    f"The collection no longer has {space.name} as version {space.version} was fitted on it. "
                    f"`outcrop fit {space.name}` adds it, and fits it again."
                )
            spaces[same.index(True)] = space
            change_spaces(current, spaces)
            current.refit_above.update(doubled)

        self._archive.catalogue.write_collection(record.collection.name, change)

    def start_due(self) -> None:
        archive = self._archive
        # First, so that a job which ends meanwhile is not started again on what was true before it.
        waiting = {uid for uid, moment in list(self._not_before.items()) if moment > time.monotonic()}
        sequence = archive.catalogue.sequence
        with archive.view() as view:
            if archive.catalogue.sequence == self._quiet_at:
                return
            due = [(r, s) for r in view.collections() if r.uid not in waiting and (s := due_space(view, r))]
        self._quiet_at = -1 if due or waiting else sequence
        for record, space in due:
            self._refit(record, space)

    def _refit(self, record: CollectionRecord, space: Space) -> None:
        """A network is trained only on request, and no version is replaced under a classifier that rests on it."""
        archive = self._archive
        in_use = (
            own.fingerprint
            for name, number in record.collection.active_classifiers.items()
            for own in read_version(archive.blobs, record.uid, name, number).classifier.spaces
        )
        if getattr(parse_fitted_space(space.name), "backbone", "") == SCRATCH or space.fingerprint in in_use:
            self._put_off(record, space)
            return

        def work(report: Report) -> int:
            pause = 0
            try:
                return self._fit(record, space, 0, report)
            except Unavailable:
                pause = _RETRY_SECONDS
                raise
            except Exception:
                self._put_off(record, space)
                raise
            finally:
                self._not_before[record.uid] = time.monotonic() + pause

        self._not_before[record.uid] = float("inf")
        try:
            self._jobs.start(record.uid, f"fit {space.name}", work)
        except Exception:
            self._not_before[record.uid] = time.monotonic() + _RETRY_SECONDS
            raise

    def _put_off(self, record: CollectionRecord, space: Space) -> None:
        """Until there are more figures."""
        counts = self._sizes(record, space)
        self._archive.catalogue.write_collection(record.collection.name, lambda now: now.refit_above.update(counts))

    def _sizes(self, record: CollectionRecord, space: Space) -> dict[str, int]:
        with self._archive.view() as view:
            return sizes(view, record.uid, space)

    def _fit(self, record: CollectionRecord, space: Space, seed: int, report: Report) -> int:
        archive, uid = self._archive, record.uid
        with archive.view() as view:
            counts = sizes(view, uid, space)
            figures = [
                (f.record.embeddings[space.raw_fingerprint], scale_of(f.document.document.metadata), _label(f))
                for f in view.figures(uid, covered(space))
                if space.raw_fingerprint in f.record.embeddings
            ]
        chosen = [figures[row] for row in chosen_for_fitting(space, [label for *_, label in figures])]
        fitted = archive.features.fitted.fit(space, self._samples(chosen), seed, report)

        version = SpaceVersion(space=space, figures=len(chosen), notes=fitted.notes)
        version.create_time.GetCurrentTime()
        version.space.fingerprint = fitted.fingerprint
        version.space.version_key = f"{collection_folder(uid)}spaces/{token()}.npz"
        archive.blobs.create(version.space.version_key, fitted.version)
        with archive.view() as view:
            present = view.collection(record.collection.name)
        if not present or present.uid != uid:
            archive.blobs.delete(collection_folder(uid))
            raise NotFound(f"The collection {record.collection.name!r} has been deleted.")
        version.space.version = len(self.versions(record))
        while not self._claim_next_number(uid, version):
            pass
        self.activate(record, version.space, counts)
        return version.space.version

    def _claim_next_number(self, uid: str, version: SpaceVersion) -> bool:
        version.space.version += 1
        name, own = f"{version.space.version:09d}", version.SerializeToString()
        return self._archive.catalogue.write_item(uid, _VERSION, name, lambda old: old or own) == own

    def _samples(self, figures: list[tuple[Span, float, str]]) -> Iterator[Sample]:
        def sample(figure: tuple[Span, float, str]) -> Sample | None:
            span, scale, label = figure
            with contextlib.suppress(FileNotFoundError):  # its document was deleted a moment ago
                raw = Embedding.FromString(self._archive.blobs.read_span(span)).raw
                return Sample(raw=raw, micrometres_per_pixel=scale, label=label)
            return None

        return filter(None, self._archive.blobs.map(sample, figures))


def _label(figure: StoredFigure) -> str:
    """A figure that is set aside for testing teaches a dictionary nothing."""
    metadata, labels = figure.document.document.metadata, figure.record.figure.labels
    tested = "split" in metadata and metadata["split"].text.strip().lower() in ("test", "testing")
    return "" if tested else min(labels, default="")

"""JobService, and the running of jobs. Any gateway can watch or cancel one, since its record is in the store."""

import contextlib
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator

from outcrop.errors import FailedPrecondition, NotFound, OutcropError, Unavailable
from outcrop.gateway import paging
from outcrop.gateway.archive import Archive, reader_groups
from outcrop.internal.v1.store_pb2 import JobRecord
from outcrop.serving.server import Context
from outcrop.serving.status import explain
from outcrop.store.blobs import token
from outcrop.store.view import Groups
from outcrop.v1 import jobs_pb2 as pb
from outcrop.v1.documents_pb2 import Readers
from outcrop.v1.jobs_pb2_grpc import JobServiceServicer

log = logging.getLogger(__name__)

Report = Callable[[float, str], None]
"""Takes the progress, from 0 to 1, and the present step. It raises if the job has been cancelled."""
_JOB = "job"
_INTERRUPTED = "The server stopped while it ran. Start it again."
_HEARTBEAT_SECONDS, _SILENT_SECONDS = 5, 60


class Jobs(JobServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._runner = f"{socket.gethostname()}:{archive.home}"
        self._changed = threading.Condition()
        self._running: dict[str, pb.Job] = {}  # with their latest progress

    def start(self, uid: str, title: str, work: Callable[[Report], int], groups: Groups = None) -> pb.Job:
        """Runs `work` on a thread. It returns the version that it made, from what these groups may read."""
        job = pb.Job(id=f"{time.time_ns() // 10**6:012x}-{token()[:8]}", title=title, state=pb.JOB_STATE_RUNNING)
        job.create_time.GetCurrentTime()
        readers = None if groups is None else Readers(groups=sorted(groups))
        record = JobRecord(job=job, runner=self._runner, heartbeat=time.time(), readers=readers)
        self._running[job.id] = job
        try:
            self._archive.catalogue.write_item(uid, _JOB, job.id, lambda _: record.SerializeToString())
        except Exception:
            del self._running[job.id]
            raise
        threading.Thread(target=self._run, args=(uid, job, work), daemon=True).start()
        return job

    def versions_made_for(self, uid: str, title: str, groups: frozenset[str]) -> set[int]:
        """Those that rest on nothing which these groups may not read."""
        with self._archive.view() as view:
            records = [JobRecord.FromString(value) for _, value in view.items(uid, _JOB)]
        return {record.job.version for record in records if record.job.title == title and _may_see(groups, record)}

    def WatchJob(self, request: pb.WatchJobRequest, context: Context) -> Iterator[pb.WatchJobResponse]:
        uid, last = self._archive.collection(request.collection).uid, None
        while context.is_active():
            with self._changed:
                job = self._present(self._find(uid, request.id, reader_groups(context)))
            if job != last:
                yield pb.WatchJobResponse(job=(last := job))
            if job.state != pb.JOB_STATE_RUNNING:
                return
            with self._changed:
                self._changed.wait(0.25)
            if self._archive.stopping.is_set():
                raise Unavailable("The server stopped while the job ran.")

    def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        uid, groups = self._archive.collection(request.collection).uid, reader_groups(context)
        with self._changed, self._archive.view() as view:
            stored = view.items(uid, _JOB, paging.position(request.page_token, ""))
            records = (JobRecord.FromString(value) for _, value in stored)
            items = ((record.job.id, self._present(record)) for record in records if _may_see(groups, record))
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListJobsResponse(jobs=page, next_page_token=next_token)

    def CancelJob(self, request: pb.CancelJobRequest, context: Context) -> pb.CancelJobResponse:
        uid = self._archive.collection(request.collection).uid
        if self._find(uid, request.id, reader_groups(context)).job.state == pb.JOB_STATE_RUNNING:
            self._write(uid, request.id, lambda record: setattr(record, "cancelled", True))
        return pb.CancelJobResponse()

    def _run(self, uid: str, started: pb.Job, work: Callable[[Report], int]) -> None:
        ended, result = threading.Event(), started

        def update(**fields: object) -> pb.Job:
            return pb.Job(id=started.id, title=started.title, create_time=started.create_time, **fields)  # type: ignore[arg-type]

        def report(progress: float, message: str) -> None:
            with contextlib.suppress(OSError):  # a job outlasts a store that is briefly away
                if self._find(uid, started.id, None).cancelled:
                    raise FailedPrecondition("It was cancelled.")
            with self._changed:
                self._running[started.id] = update(state=pb.JOB_STATE_RUNNING, progress=progress, message=message)
                self._changed.notify_all()

        def save(record: JobRecord) -> None:
            record.job.CopyFrom(result if ended.is_set() else self._running[started.id])
            record.heartbeat = time.time()

        def run() -> None:
            nonlocal result
            try:
                result = update(state=pb.JOB_STATE_DONE, progress=1, version=work(report))
            except Exception as error:
                result = update(state=pb.JOB_STATE_FAILED, message=str(explain(error)))
            ended.set()

        saved = False
        threading.Thread(target=run, daemon=True).start()
        while not saved:
            over = ended.wait(_HEARTBEAT_SECONDS)
            try:
                self._write(uid, started.id, save)
                saved = over
            except (OSError, OutcropError) as error:
                log.warning("The job %s could not be saved: %s", started.id, error)
                time.sleep(1)
        with self._changed:
            del self._running[started.id]
            self._changed.notify_all()

    def _find(self, uid: str, job_id: str, groups: Groups) -> JobRecord:
        with self._archive.view() as view:
            stored = view.item(uid, _JOB, job_id)
        if stored is None or not _may_see(groups, record := JobRecord.FromString(stored)):
            raise NotFound(f"There is no job {job_id[:80]!r}.")
        return record

    def _present(self, record: JobRecord) -> pb.Job:
        job = record.job
        if job.state == pb.JOB_STATE_RUNNING:
            if job.id in self._running:
                return self._running[job.id]
            if record.runner == self._runner or time.time() > record.heartbeat + _SILENT_SECONDS:
                job.state, job.message = pb.JOB_STATE_FAILED, _INTERRUPTED
        return job

    def _write(self, uid: str, job_id: str, change: Callable[[JobRecord], None]) -> None:
        def edit(value: bytes | None) -> bytes | None:
            if value is None:  # its collection has been deleted
                return None
            change(record := JobRecord.FromString(value))
            return record.SerializeToString()

        self._archive.catalogue.write_item(uid, _JOB, job_id, edit)


def _may_see(groups: Groups, record: JobRecord) -> bool:
    """A job's messages may tell of any document that it read."""
    return groups is None or (record.HasField("readers") and groups.issuperset(record.readers.groups))

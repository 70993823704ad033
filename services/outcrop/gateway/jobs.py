"""JobService, and the running of jobs. A job's start and end are in the store; its progress is in memory."""

import threading
import time
from collections.abc import Callable, Iterator

from outcrop.errors import NotFound
from outcrop.gateway import paging
from outcrop.gateway.archive import Archive
from outcrop.serving.server import Context, explain
from outcrop.store.blobs import token
from outcrop.v1 import jobs_pb2 as pb
from outcrop.v1.jobs_pb2_grpc import JobServiceServicer

Report = Callable[[float, str], None]
"""Takes the progress, from 0 to 1, and the present step."""
_JOB = "job"
_INTERRUPTED = "The server stopped while it ran. Start it again."


class Jobs(JobServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._changed = threading.Condition()
        self._running: dict[str, pb.Job] = {}

    def start(self, uid: str, title: str, work: Callable[[Report], int]) -> pb.Job:
        """Runs `work` on a thread. It returns the version that it made."""
        job = pb.Job(id=f"{time.time_ns() // 10**6:012x}-{token()[:8]}", title=title, state=pb.JOB_STATE_RUNNING)
        job.create_time.GetCurrentTime()
        self._running[job.id] = job
        try:
            self._save(uid, job)
        except Exception:
            del self._running[job.id]
            raise
        threading.Thread(target=self._run, args=(uid, job, work), daemon=True).start()
        return job

    def WatchJob(self, request: pb.WatchJobRequest, context: Context) -> Iterator[pb.WatchJobResponse]:
        uid, last = self._archive.collection(request.collection).uid, None
        while context.is_active() and not self._archive.stopping.is_set():
            with self._changed, self._archive.view() as view:
                if (stored := view.item(uid, _JOB, request.id)) is None:
                    raise NotFound(f"There is no job {request.id[:80]!r}.")
                job = self._present(stored)
            if job != last:
                yield pb.WatchJobResponse(job=(last := job))
            if job.state != pb.JOB_STATE_RUNNING:
                return
            with self._changed:
                self._changed.wait(0.25)

    def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        uid = self._archive.collection(request.collection).uid
        with self._changed, self._archive.view() as view:
            stored = view.items(uid, _JOB, paging.position(request.page_token, ""))
            items = ((name, self._present(value)) for name, value in stored)
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListJobsResponse(jobs=page, next_page_token=next_token)

    def _run(self, uid: str, started: pb.Job, work: Callable[[Report], int]) -> None:
        def update(**fields: object) -> pb.Job:
            return pb.Job(id=started.id, title=started.title, create_time=started.create_time, **fields)  # type: ignore[arg-type]

        def report(progress: float, message: str) -> None:
            with self._changed:
                self._running[started.id] = update(state=pb.JOB_STATE_RUNNING, progress=progress, message=message)
                self._changed.notify_all()

        try:
            ended = update(state=pb.JOB_STATE_DONE, progress=1, version=work(report))
        except Exception as error:
            ended = update(state=pb.JOB_STATE_FAILED, message=str(explain(error)))
        try:
            self._save(uid, ended)
        finally:
            with self._changed:
                del self._running[started.id]
                self._changed.notify_all()

    def _present(self, stored: bytes) -> pb.Job:
        job = pb.Job.FromString(stored)
        if job.state == pb.JOB_STATE_RUNNING:
            if job.id in self._running:
                return self._running[job.id]
            job.state, job.message = pb.JOB_STATE_FAILED, _INTERRUPTED
        return job

    def _save(self, uid: str, job: pb.Job) -> None:
        self._archive.catalogue.write_item(uid, _JOB, job.id, lambda _: job.SerializeToString())

"""Watching long work, such as training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from outcrop.client.base import Connection, pages, resumed
from outcrop.errors import FailedPrecondition, Unavailable
from outcrop.v1 import jobs_pb2 as pb
from outcrop.v1.jobs_pb2_grpc import JobServiceStub


@dataclass(frozen=True)
class Job:
    id: str
    title: str
    state: str
    """`running`, `done` or `failed`."""
    progress: float
    message: str
    """The present step, or why it failed."""
    version: int
    """Of the classifier or vocabulary that it made."""
    create_time: datetime

    @classmethod
    def of(cls, job: pb.Job) -> Self:
        state = pb.JobState.Name(job.state).removeprefix("JOB_STATE_").lower()
        return cls(job.id, job.title, state, job.progress, job.message, job.version, job.create_time.ToDatetime(UTC))


class JobCalls(Connection):
    def jobs(self) -> Iterator[Job]:
        """Oldest first."""
        request = pb.ListJobsRequest(collection=self.collection)
        return map(Job.of, pages(JobServiceStub(self._channel).ListJobs, request, "jobs"))

    def watch_job(self, job: Job | str) -> Iterator[Job]:
        """The job as it is, then after each change, until it ends."""
        request = pb.WatchJobRequest(collection=self.collection, id=job if isinstance(job, str) else job.id)
        return (Job.of(state.job) for state in resumed(lambda: JobServiceStub(self._channel).WatchJob(request)))

    def cancel_job(self, job: Job | str) -> None:
        """It stops at its next step, and fails as cancelled."""
        request = pb.CancelJobRequest(collection=self.collection, id=job if isinstance(job, str) else job.id)
        JobServiceStub(self._channel).CancelJob(request)

    def wait_for_job(self, job: Job | str, progress: Callable[[Job], None] = lambda job: None) -> Job:
        """The job once it is done. If it fails, FailedPrecondition gives the cause."""
        for present in self.watch_job(job):
            progress(present)
            if present.state == "failed":
                raise FailedPrecondition(present.message)
            if present.state == "done":
                return present
        raise Unavailable("The server stopped while the job ran.")

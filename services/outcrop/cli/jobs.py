"""`outcrop jobs`, and following a job to its end."""

from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, connect

if TYPE_CHECKING:
    from outcrop.client import Client
    from outcrop.client.jobs import Job


def register(commands: Commands) -> None:
    commands.add("jobs", jobs).add_argument("id", nargs="?", metavar="ID", help="wait for this job to end")


def jobs(options: Options) -> None:
    """List the collection's training jobs, or wait for one."""
    from outcrop.cli.output import plain, show

    with connect(options) as client:
        show(
            options,
            [follow(client, next(client.watch_job(options.id)))] if options.id else client.jobs(),
            plain,
            lambda job: {
                "id": job.id,
                "started": f"{job.create_time.astimezone():%Y-%m-%d %H:%M}",
                "job": job.title,
                "state": f"{job.progress:.0%}" if job.state == "running" else job.state,
                "version": job.version or None,
                "message": job.message,
            },
            empty="There are no jobs.",
        )


def follow(client: "Client", job: "Job") -> "Job":
    """Shows a progress bar until the job is done. If it fails, the error gives the cause."""
    from outcrop.cli.output import progress

    with progress(job.title) as advance:
        return client.wait_for_job(job, lambda present: advance(round(100 * present.progress), 100))

"""`outcrop jobs`, and following a job to its end."""

from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, UsageError, connect

if TYPE_CHECKING:
    from outcrop.client import Client
    from outcrop.client.jobs import Job


def register(commands: Commands) -> None:
    parser = commands.add("jobs", jobs)
    parser.add_argument("id", nargs="?", metavar="ID", help="wait for this job to end")
    parser.add_argument("--cancel", action="store_true", help="stop that job")


def jobs(options: Options) -> None:
    """List the collection's training jobs, or wait for one or cancel it."""
    from outcrop.cli.output import plain, show

    if options.cancel and not options.id:
        raise UsageError("give the id of the job to cancel")
    with connect(options) as client:
        if options.cancel:
            client.cancel_job(options.id)
            found = list(client.watch_job(options.id))[-1:]
        else:
            found = [follow(client, next(client.watch_job(options.id)))] if options.id else list(client.jobs())
        show(
            options,
            found,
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

"""DescriptorService."""

from outcrop.gateway.archive import Archive
from outcrop.gateway.jobs import Jobs
from outcrop.serving.environment import Environment


def servicers(archive: Archive, jobs: Jobs, environment: Environment) -> list[object]:
    return []

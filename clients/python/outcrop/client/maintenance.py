"""Backups and checks of the whole archive. They need an admin key for every collection."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from outcrop.client.base import Connection
from outcrop.errors import FailedPrecondition, Unavailable
from outcrop.v1 import maintenance_pb2 as pb
from outcrop.v1.maintenance_pb2_grpc import MaintenanceServiceStub

_BACKUP_START = b"store/format.json\0"


@dataclass(frozen=True)
class Finding:
    collection: str
    document_id: str
    problem: str
    repaired: bool

    @classmethod
    def of(cls, message: pb.Finding) -> Self:
        return cls(message.collection, message.document_id, message.problem, message.repaired)


@dataclass(frozen=True)
class Checkup:
    documents: int
    figures: int
    findings: list[Finding]


class MaintenanceCalls(Connection):
    def backup(
        self, file: str | os.PathLike[str] | IO[bytes], *, report: Callable[[int], None] = lambda size: None
    ) -> list[Finding]:
        """Writes a tar file of all that was acknowledged before the call, and returns what the store had lost of that.

        A file that is given by name appears only when it is whole. `report` is given the size of each chunk.
        """
        findings = []
        with _whole(Path(file)) if isinstance(file, str | os.PathLike) else contextlib.nullcontext(file) as stream:
            for response in MaintenanceServiceStub(self._channel).Backup(pb.BackupRequest()):
                if response.HasField("finding"):
                    findings.append(Finding.of(response.finding))
                stream.write(response.chunk)
                report(len(response.chunk))
        return findings

    def check(self, *, repair: bool = False, report: Callable[[Finding], None] = lambda finding: None) -> Checkup:
        """Compares the store, the catalogue and the index. `report` is given each finding as it is made."""
        findings: list[Finding] = []
        for response in MaintenanceServiceStub(self._channel).Check(pb.CheckRequest(repair=repair)):
            if response.HasField("summary"):
                return Checkup(response.summary.documents, response.summary.figures, findings)
            findings.append(Finding.of(response.finding))
            report(findings[-1])
        raise Unavailable("The check ended early.")


@contextlib.contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the name once it is on the disk. It replaces only an earlier backup."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise FailedPrecondition(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and _is_backup(path)):
        raise FailedPrecondition(f"{path} exists and is no backup, so it is not replaced.")
    descriptor, draft = tempfile.mkstemp(prefix=".outcrop-backup-", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_BACKUP_START)) in (_BACKUP_START, b"")

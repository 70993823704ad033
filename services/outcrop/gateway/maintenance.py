"""MaintenanceService."""

from collections.abc import Iterator

from outcrop.backup.take import Backup
from outcrop.gateway.archive import Archive
from outcrop.gateway.doctor.checkup import check
from outcrop.serving.server import Context
from outcrop.store.objects import CHUNK_BYTES
from outcrop.v1 import maintenance_pb2 as pb
from outcrop.v1.maintenance_pb2_grpc import MaintenanceServiceServicer


class Maintenance(MaintenanceServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def Backup(self, request: pb.BackupRequest, context: Context) -> Iterator[pb.BackupResponse]:
        chunk = bytearray()
        for part in Backup(self._archive.catalogue).parts():
            if isinstance(part, pb.Finding):
                yield pb.BackupResponse(finding=part)
                continue
            chunk += part
            if len(chunk) >= CHUNK_BYTES:
                yield pb.BackupResponse(chunk=bytes(chunk))
                chunk.clear()
        yield pb.BackupResponse(chunk=bytes(chunk))

    def Check(self, request: pb.CheckRequest, context: Context) -> Iterator[pb.CheckResponse]:
        for part in check(self._archive, request.repair, context.is_active):
            yield pb.CheckResponse(finding=part) if isinstance(part, pb.Finding) else pb.CheckResponse(summary=part)

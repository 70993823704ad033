from outcrop.gateway.archive import Archive
from outcrop.v1.maintenance_pb2_grpc import MaintenanceServiceServicer


class Maintenance(MaintenanceServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

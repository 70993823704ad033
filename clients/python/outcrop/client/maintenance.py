from outcrop.client.base import Connection


class MaintenanceCalls(Connection):
    pass

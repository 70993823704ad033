from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import documents_pb2 as _documents_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Ticket(_message.Message):
    __slots__ = ("collection_uid", "document_id", "task_number")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TASK_NUMBER_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    document_id: str
    task_number: int
    def __init__(self, collection_uid: _Optional[str] = ..., document_id: _Optional[str] = ..., task_number: _Optional[int] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("collection", "document")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    collection: _store_pb2.CollectionRecord
    document: _store_pb2.DocumentRecord
    def __init__(self, collection: _Optional[_Union[_store_pb2.CollectionRecord, _Mapping]] = ..., document: _Optional[_Union[_store_pb2.DocumentRecord, _Mapping]] = ...) -> None: ...

class Ingested(_message.Message):
    __slots__ = ("figures", "warnings")
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedCompositeFieldContainer[_store_pb2.FigureRecord]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figures: _Optional[_Iterable[_Union[_store_pb2.FigureRecord, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetTaskRequest(_message.Message):
    __slots__ = ("ticket",)
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ticket: Ticket
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ...) -> None: ...

class GetTaskResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class CheckTaskRequest(_message.Message):
    __slots__ = ("ticket",)
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ticket: Ticket
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ...) -> None: ...

class CheckTaskResponse(_message.Message):
    __slots__ = ("wanted",)
    WANTED_FIELD_NUMBER: _ClassVar[int]
    wanted: bool
    def __init__(self, wanted: _Optional[bool] = ...) -> None: ...

class CommitRequest(_message.Message):
    __slots__ = ("task", "ingested", "failure")
    TASK_FIELD_NUMBER: _ClassVar[int]
    INGESTED_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    task: Task
    ingested: Ingested
    failure: _documents_pb2.Failure
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ..., ingested: _Optional[_Union[Ingested, _Mapping]] = ..., failure: _Optional[_Union[_documents_pb2.Failure, _Mapping]] = ...) -> None: ...

class CommitResponse(_message.Message):
    __slots__ = ("over",)
    OVER_FIELD_NUMBER: _ClassVar[int]
    over: bool
    def __init__(self, over: _Optional[bool] = ...) -> None: ...

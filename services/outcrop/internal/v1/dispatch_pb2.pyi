from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import documents_pb2 as _documents_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LeaseRequest(_message.Message):
    __slots__ = ("ingested", "failure", "postponed", "error")
    INGESTED_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    POSTPONED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ingested: Ingested
    failure: _documents_pb2.Failure
    postponed: str
    error: str
    def __init__(self, ingested: _Optional[_Union[Ingested, _Mapping]] = ..., failure: _Optional[_Union[_documents_pb2.Failure, _Mapping]] = ..., postponed: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class Ingested(_message.Message):
    __slots__ = ("figures", "warnings")
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedCompositeFieldContainer[_store_pb2.FigureRecord]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figures: _Optional[_Iterable[_Union[_store_pb2.FigureRecord, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class LeaseResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("collection", "document")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    collection: _store_pb2.CollectionRecord
    document: _store_pb2.DocumentRecord
    def __init__(self, collection: _Optional[_Union[_store_pb2.CollectionRecord, _Mapping]] = ..., document: _Optional[_Union[_store_pb2.DocumentRecord, _Mapping]] = ...) -> None: ...

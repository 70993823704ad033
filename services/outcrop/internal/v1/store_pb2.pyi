from outcrop.v1 import collections_pb2 as _collections_pb2
from outcrop.v1 import documents_pb2 as _documents_pb2
from outcrop.v1 import jobs_pb2 as _jobs_pb2
from outcrop.v1 import keys_pb2 as _keys_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LogEntry(_message.Message):
    __slots__ = ("token", "documents", "items", "obsolete")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    OBSOLETE_FIELD_NUMBER: _ClassVar[int]
    token: str
    documents: _containers.RepeatedCompositeFieldContainer[DocumentChange]
    items: _containers.RepeatedCompositeFieldContainer[ItemChange]
    obsolete: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, token: _Optional[str] = ..., documents: _Optional[_Iterable[_Union[DocumentChange, _Mapping]]] = ..., items: _Optional[_Iterable[_Union[ItemChange, _Mapping]]] = ..., obsolete: _Optional[_Iterable[str]] = ...) -> None: ...

class DocumentChange(_message.Message):
    __slots__ = ("collection_uid", "record_key")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    RECORD_KEY_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    record_key: str
    def __init__(self, collection_uid: _Optional[str] = ..., record_key: _Optional[str] = ...) -> None: ...

class ItemChange(_message.Message):
    __slots__ = ("collection_uid", "kind", "name", "value")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    kind: str
    name: str
    value: bytes
    def __init__(self, collection_uid: _Optional[str] = ..., kind: _Optional[str] = ..., name: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...

class CollectionRecord(_message.Message):
    __slots__ = ("collection", "uid", "generation", "refit_above")
    class RefitAboveEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    REFIT_ABOVE_FIELD_NUMBER: _ClassVar[int]
    collection: _collections_pb2.Collection
    uid: str
    generation: int
    refit_above: _containers.ScalarMap[str, int]
    def __init__(self, collection: _Optional[_Union[_collections_pb2.Collection, _Mapping]] = ..., uid: _Optional[str] = ..., generation: _Optional[int] = ..., refit_above: _Optional[_Mapping[str, int]] = ...) -> None: ...

class KeyRecord(_message.Message):
    __slots__ = ("key", "sha256")
    KEY_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    key: _keys_pb2.Key
    sha256: bytes
    def __init__(self, key: _Optional[_Union[_keys_pb2.Key, _Mapping]] = ..., sha256: _Optional[bytes] = ...) -> None: ...

class JobRecord(_message.Message):
    __slots__ = ("job", "runner", "heartbeat", "cancelled", "readers")
    JOB_FIELD_NUMBER: _ClassVar[int]
    RUNNER_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    job: _jobs_pb2.Job
    runner: str
    heartbeat: float
    cancelled: bool
    readers: _documents_pb2.Readers
    def __init__(self, job: _Optional[_Union[_jobs_pb2.Job, _Mapping]] = ..., runner: _Optional[str] = ..., heartbeat: _Optional[float] = ..., cancelled: _Optional[bool] = ..., readers: _Optional[_Union[_documents_pb2.Readers, _Mapping]] = ...) -> None: ...

class DocumentRecord(_message.Message):
    __slots__ = ("document", "deleted", "folder", "generation", "figures", "former_figures", "given_labels", "request_ids", "bulk", "key", "task_number")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    DELETED_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    FORMER_FIGURES_FIELD_NUMBER: _ClassVar[int]
    GIVEN_LABELS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_IDS_FIELD_NUMBER: _ClassVar[int]
    BULK_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    TASK_NUMBER_FIELD_NUMBER: _ClassVar[int]
    document: _documents_pb2.Document
    deleted: bool
    folder: str
    generation: int
    figures: _containers.RepeatedCompositeFieldContainer[FigureRecord]
    former_figures: _containers.RepeatedCompositeFieldContainer[FigureRecord]
    given_labels: _containers.RepeatedCompositeFieldContainer[_documents_pb2.PageLabels]
    request_ids: _containers.RepeatedScalarFieldContainer[str]
    bulk: bool
    key: str
    task_number: int
    def __init__(self, document: _Optional[_Union[_documents_pb2.Document, _Mapping]] = ..., deleted: _Optional[bool] = ..., folder: _Optional[str] = ..., generation: _Optional[int] = ..., figures: _Optional[_Iterable[_Union[FigureRecord, _Mapping]]] = ..., former_figures: _Optional[_Iterable[_Union[FigureRecord, _Mapping]]] = ..., given_labels: _Optional[_Iterable[_Union[_documents_pb2.PageLabels, _Mapping]]] = ..., request_ids: _Optional[_Iterable[str]] = ..., bulk: _Optional[bool] = ..., key: _Optional[str] = ..., task_number: _Optional[int] = ...) -> None: ...

class FigureRecord(_message.Message):
    __slots__ = ("figure", "signature", "picture", "thumbnail", "embeddings", "keypoints")
    class EmbeddingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Span
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Span, _Mapping]] = ...) -> None: ...
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    signature: bytes
    picture: Span
    thumbnail: Span
    embeddings: _containers.MessageMap[str, Span]
    keypoints: Span
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ..., signature: _Optional[bytes] = ..., picture: _Optional[_Union[Span, _Mapping]] = ..., thumbnail: _Optional[_Union[Span, _Mapping]] = ..., embeddings: _Optional[_Mapping[str, Span]] = ..., keypoints: _Optional[_Union[Span, _Mapping]] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("key", "offset", "length")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    key: str
    offset: int
    length: int
    def __init__(self, key: _Optional[str] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

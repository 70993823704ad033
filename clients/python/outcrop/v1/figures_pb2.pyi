from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetFigureRequest(_message.Message):
    __slots__ = ("collection", "id")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    collection: str
    id: str
    def __init__(self, collection: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class GetFigureResponse(_message.Message):
    __slots__ = ("figure",)
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ...) -> None: ...

class ListFiguresRequest(_message.Message):
    __slots__ = ("collection", "filter", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListFiguresResponse(_message.Message):
    __slots__ = ("figures", "next_page_token")
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Figure]
    next_page_token: str
    def __init__(self, figures: _Optional[_Iterable[_Union[_resources_pb2.Figure, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetFigureImageRequest(_message.Message):
    __slots__ = ("collection", "id", "thumbnail")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    collection: str
    id: str
    thumbnail: bool
    def __init__(self, collection: _Optional[str] = ..., id: _Optional[str] = ..., thumbnail: _Optional[bool] = ...) -> None: ...

class GetFigureImageResponse(_message.Message):
    __slots__ = ("media_type", "chunk")
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    media_type: str
    chunk: bytes
    def __init__(self, media_type: _Optional[str] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class BatchGetThumbnailsRequest(_message.Message):
    __slots__ = ("collection", "ids")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    collection: str
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, collection: _Optional[str] = ..., ids: _Optional[_Iterable[str]] = ...) -> None: ...

class BatchGetThumbnailsResponse(_message.Message):
    __slots__ = ("figure_id", "jpeg")
    FIGURE_ID_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    figure_id: str
    jpeg: bytes
    def __init__(self, figure_id: _Optional[str] = ..., jpeg: _Optional[bytes] = ...) -> None: ...

class GetFigurePageRequest(_message.Message):
    __slots__ = ("collection", "id", "long_side")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LONG_SIDE_FIELD_NUMBER: _ClassVar[int]
    collection: str
    id: str
    long_side: int
    def __init__(self, collection: _Optional[str] = ..., id: _Optional[str] = ..., long_side: _Optional[int] = ...) -> None: ...

class GetFigurePageResponse(_message.Message):
    __slots__ = ("media_type", "chunk")
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    media_type: str
    chunk: bytes
    def __init__(self, media_type: _Optional[str] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class FigureLabels(_message.Message):
    __slots__ = ("figure_id", "labels")
    FIGURE_ID_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    figure_id: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figure_id: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ...) -> None: ...

class SetLabelsRequest(_message.Message):
    __slots__ = ("collection", "figures")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    collection: str
    figures: _containers.RepeatedCompositeFieldContainer[FigureLabels]
    def __init__(self, collection: _Optional[str] = ..., figures: _Optional[_Iterable[_Union[FigureLabels, _Mapping]]] = ...) -> None: ...

class SetLabelsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CountFiguresRequest(_message.Message):
    __slots__ = ("collection", "by", "filter", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    by: _containers.RepeatedScalarFieldContainer[str]
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., by: _Optional[_Iterable[str]] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class FigureCount(_message.Message):
    __slots__ = ("values", "count")
    VALUES_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Value]
    count: int
    def __init__(self, values: _Optional[_Iterable[_Union[_resources_pb2.Value, _Mapping]]] = ..., count: _Optional[int] = ...) -> None: ...

class CountFiguresResponse(_message.Message):
    __slots__ = ("counts", "next_page_token")
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.RepeatedCompositeFieldContainer[FigureCount]
    next_page_token: str
    def __init__(self, counts: _Optional[_Iterable[_Union[FigureCount, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListFieldsRequest(_message.Message):
    __slots__ = ("collection", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ("name", "type")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: str
    def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ...) -> None: ...

class ListFieldsResponse(_message.Message):
    __slots__ = ("fields", "next_page_token")
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[Field]
    next_page_token: str
    def __init__(self, fields: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListDuplicatesRequest(_message.Message):
    __slots__ = ("collection", "filter")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    collection: str
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    def __init__(self, collection: _Optional[str] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ...) -> None: ...

class ListDuplicatesResponse(_message.Message):
    __slots__ = ("figures", "group")
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Figure]
    group: int
    def __init__(self, figures: _Optional[_Iterable[_Union[_resources_pb2.Figure, _Mapping]]] = ..., group: _Optional[int] = ...) -> None: ...

from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Example(_message.Message):
    __slots__ = ("image", "figure_id", "box", "grain")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    FIGURE_ID_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    GRAIN_FIELD_NUMBER: _ClassVar[int]
    image: _resources_pb2.Image
    figure_id: str
    box: _resources_pb2.Box
    grain: _resources_pb2.Point
    def __init__(self, image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., figure_id: _Optional[str] = ..., box: _Optional[_Union[_resources_pb2.Box, _Mapping]] = ..., grain: _Optional[_Union[_resources_pb2.Point, _Mapping]] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("collection", "text", "example", "good_figure_ids", "bad_figure_ids", "spaces", "filter", "within", "per_document", "keep_duplicates", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    GOOD_FIGURE_IDS_FIELD_NUMBER: _ClassVar[int]
    BAD_FIGURE_IDS_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    PER_DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    KEEP_DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    text: str
    example: Example
    good_figure_ids: _containers.RepeatedScalarFieldContainer[str]
    bad_figure_ids: _containers.RepeatedScalarFieldContainer[str]
    spaces: _containers.RepeatedScalarFieldContainer[str]
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    within: str
    per_document: int
    keep_duplicates: bool
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., text: _Optional[str] = ..., example: _Optional[_Union[Example, _Mapping]] = ..., good_figure_ids: _Optional[_Iterable[str]] = ..., bad_figure_ids: _Optional[_Iterable[str]] = ..., spaces: _Optional[_Iterable[str]] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ..., within: _Optional[str] = ..., per_document: _Optional[int] = ..., keep_duplicates: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("figure", "score", "match", "duplicate_ids")
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_IDS_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    score: float
    match: _resources_pb2.Box
    duplicate_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ..., score: _Optional[float] = ..., match: _Optional[_Union[_resources_pb2.Box, _Mapping]] = ..., duplicate_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("hits", "next_page_token")
    HITS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    next_page_token: str
    def __init__(self, hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Clause(_message.Message):
    __slots__ = ("terms", "intervals", "area", "negate")
    TERMS_FIELD_NUMBER: _ClassVar[int]
    INTERVALS_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    NEGATE_FIELD_NUMBER: _ClassVar[int]
    terms: _containers.RepeatedScalarFieldContainer[str]
    intervals: _containers.RepeatedCompositeFieldContainer[Interval]
    area: Area
    negate: bool
    def __init__(self, terms: _Optional[_Iterable[str]] = ..., intervals: _Optional[_Iterable[_Union[Interval, _Mapping]]] = ..., area: _Optional[_Union[Area, _Mapping]] = ..., negate: _Optional[bool] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ("facet", "min", "max")
    FACET_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    facet: str
    min: float
    max: float
    def __init__(self, facet: _Optional[str] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class Area(_message.Message):
    __slots__ = ("facet", "map_box", "radius")
    FACET_FIELD_NUMBER: _ClassVar[int]
    MAP_BOX_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    facet: str
    map_box: _resources_pb2.MapBox
    radius: _resources_pb2.Radius
    def __init__(self, facet: _Optional[str] = ..., map_box: _Optional[_Union[_resources_pb2.MapBox, _Mapping]] = ..., radius: _Optional[_Union[_resources_pb2.Radius, _Mapping]] = ...) -> None: ...

class QueryRequest(_message.Message):
    __slots__ = ("collection_uid", "spaces", "filter", "text", "pixels", "figure", "region", "good", "bad", "limit", "described", "sequence")
    class DescribedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _resources_pb2.Embedding
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_resources_pb2.Embedding, _Mapping]] = ...) -> None: ...
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    GOOD_FIELD_NUMBER: _ClassVar[int]
    BAD_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    DESCRIBED_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    spaces: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Space]
    filter: _containers.RepeatedCompositeFieldContainer[Clause]
    text: str
    pixels: _resources_pb2.Pixels
    figure: _store_pb2.FigureRecord
    region: bool
    good: _containers.RepeatedCompositeFieldContainer[_store_pb2.FigureRecord]
    bad: _containers.RepeatedCompositeFieldContainer[_store_pb2.FigureRecord]
    limit: int
    described: _containers.MessageMap[str, _resources_pb2.Embedding]
    sequence: int
    def __init__(self, collection_uid: _Optional[str] = ..., spaces: _Optional[_Iterable[_Union[_resources_pb2.Space, _Mapping]]] = ..., filter: _Optional[_Iterable[_Union[Clause, _Mapping]]] = ..., text: _Optional[str] = ..., pixels: _Optional[_Union[_resources_pb2.Pixels, _Mapping]] = ..., figure: _Optional[_Union[_store_pb2.FigureRecord, _Mapping]] = ..., region: _Optional[bool] = ..., good: _Optional[_Iterable[_Union[_store_pb2.FigureRecord, _Mapping]]] = ..., bad: _Optional[_Iterable[_Union[_store_pb2.FigureRecord, _Mapping]]] = ..., limit: _Optional[int] = ..., described: _Optional[_Mapping[str, _resources_pb2.Embedding]] = ..., sequence: _Optional[int] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("figure_id", "score", "box")
    FIGURE_ID_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    figure_id: str
    score: float
    box: _resources_pb2.Box
    def __init__(self, figure_id: _Optional[str] = ..., score: _Optional[float] = ..., box: _Optional[_Union[_resources_pb2.Box, _Mapping]] = ...) -> None: ...

class QueryResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ...) -> None: ...

class AwaitLogRequest(_message.Message):
    __slots__ = ("sequence",)
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    def __init__(self, sequence: _Optional[int] = ...) -> None: ...

class AwaitLogResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CheckDocumentsRequest(_message.Message):
    __slots__ = ("sequence", "collection_uid", "record_keys")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    RECORD_KEYS_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    collection_uid: str
    record_keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sequence: _Optional[int] = ..., collection_uid: _Optional[str] = ..., record_keys: _Optional[_Iterable[str]] = ...) -> None: ...

class CheckDocumentsResponse(_message.Message):
    __slots__ = ("faults",)
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    faults: _containers.RepeatedCompositeFieldContainer[PointFaults]
    def __init__(self, faults: _Optional[_Iterable[_Union[PointFaults, _Mapping]]] = ...) -> None: ...

class PointFaults(_message.Message):
    __slots__ = ("document_id", "record_key", "missing", "stale")
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    RECORD_KEY_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    document_id: str
    record_key: str
    missing: _containers.RepeatedScalarFieldContainer[str]
    stale: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, document_id: _Optional[str] = ..., record_key: _Optional[str] = ..., missing: _Optional[_Iterable[str]] = ..., stale: _Optional[_Iterable[str]] = ...) -> None: ...

class ListPointsRequest(_message.Message):
    __slots__ = ("sequence", "collection_uid", "figure_ids")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    FIGURE_IDS_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    collection_uid: str
    figure_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sequence: _Optional[int] = ..., collection_uid: _Optional[str] = ..., figure_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListPointsResponse(_message.Message):
    __slots__ = ("collection_uid", "figure_ids")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    FIGURE_IDS_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    figure_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, collection_uid: _Optional[str] = ..., figure_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class DeletePointsRequest(_message.Message):
    __slots__ = ("collection_uid", "figure_ids", "whole_collection")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    FIGURE_IDS_FIELD_NUMBER: _ClassVar[int]
    WHOLE_COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    figure_ids: _containers.RepeatedScalarFieldContainer[str]
    whole_collection: bool
    def __init__(self, collection_uid: _Optional[str] = ..., figure_ids: _Optional[_Iterable[str]] = ..., whole_collection: _Optional[bool] = ...) -> None: ...

class DeletePointsResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import descriptors_pb2 as _descriptors_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetSpaceRequest(_message.Message):
    __slots__ = ("space",)
    SPACE_FIELD_NUMBER: _ClassVar[int]
    space: str
    def __init__(self, space: _Optional[str] = ...) -> None: ...

class GetSpaceResponse(_message.Message):
    __slots__ = ("space",)
    SPACE_FIELD_NUMBER: _ClassVar[int]
    space: _resources_pb2.Space
    def __init__(self, space: _Optional[_Union[_resources_pb2.Space, _Mapping]] = ...) -> None: ...

class Picture(_message.Message):
    __slots__ = ("image", "figure", "document")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    image: _resources_pb2.Image
    figure: _store_pb2.FigureRecord
    document: _store_pb2.DocumentRecord
    def __init__(self, image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., figure: _Optional[_Union[_store_pb2.FigureRecord, _Mapping]] = ..., document: _Optional[_Union[_store_pb2.DocumentRecord, _Mapping]] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ("picture", "space", "part", "grain", "bulk", "cache")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    GRAIN_FIELD_NUMBER: _ClassVar[int]
    BULK_FIELD_NUMBER: _ClassVar[int]
    CACHE_FIELD_NUMBER: _ClassVar[int]
    picture: Picture
    space: str
    part: _resources_pb2.Box
    grain: _resources_pb2.Point
    bulk: bool
    cache: bool
    def __init__(self, picture: _Optional[_Union[Picture, _Mapping]] = ..., space: _Optional[str] = ..., part: _Optional[_Union[_resources_pb2.Box, _Mapping]] = ..., grain: _Optional[_Union[_resources_pb2.Point, _Mapping]] = ..., bulk: _Optional[bool] = ..., cache: _Optional[bool] = ...) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("raw", "raw_fingerprint")
    RAW_FIELD_NUMBER: _ClassVar[int]
    RAW_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    raw: bytes
    raw_fingerprint: str
    def __init__(self, raw: _Optional[bytes] = ..., raw_fingerprint: _Optional[str] = ...) -> None: ...

class Sample(_message.Message):
    __slots__ = ("raw", "micrometres_per_pixel", "label")
    RAW_FIELD_NUMBER: _ClassVar[int]
    MICROMETRES_PER_PIXEL_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    raw: bytes
    micrometres_per_pixel: float
    label: str
    def __init__(self, raw: _Optional[bytes] = ..., micrometres_per_pixel: _Optional[float] = ..., label: _Optional[str] = ...) -> None: ...

class FitRequest(_message.Message):
    __slots__ = ("space", "seed", "sample")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    space: str
    seed: int
    sample: Sample
    def __init__(self, space: _Optional[str] = ..., seed: _Optional[int] = ..., sample: _Optional[_Union[Sample, _Mapping]] = ...) -> None: ...

class FitResponse(_message.Message):
    __slots__ = ("step", "progress", "version", "fingerprint", "notes")
    STEP_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    step: str
    progress: float
    version: bytes
    fingerprint: str
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, step: _Optional[str] = ..., progress: _Optional[float] = ..., version: _Optional[bytes] = ..., fingerprint: _Optional[str] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class EncodeRequest(_message.Message):
    __slots__ = ("version", "version_key", "sample")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    VERSION_KEY_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    version: bytes
    version_key: str
    sample: Sample
    def __init__(self, version: _Optional[bytes] = ..., version_key: _Optional[str] = ..., sample: _Optional[_Union[Sample, _Mapping]] = ...) -> None: ...

class EncodeResponse(_message.Message):
    __slots__ = ("embedding",)
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    embedding: _resources_pb2.Embedding
    def __init__(self, embedding: _Optional[_Union[_resources_pb2.Embedding, _Mapping]] = ...) -> None: ...

class SegmentRequest(_message.Message):
    __slots__ = ("picture", "options")
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    picture: Picture
    options: _descriptors_pb2.SegmentRequest
    def __init__(self, picture: _Optional[_Union[Picture, _Mapping]] = ..., options: _Optional[_Union[_descriptors_pb2.SegmentRequest, _Mapping]] = ...) -> None: ...

class SegmentResponse(_message.Message):
    __slots__ = ("reply",)
    REPLY_FIELD_NUMBER: _ClassVar[int]
    reply: _descriptors_pb2.SegmentResponse
    def __init__(self, reply: _Optional[_Union[_descriptors_pb2.SegmentResponse, _Mapping]] = ...) -> None: ...

class GetMapRequest(_message.Message):
    __slots__ = ("model", "pixels", "bulk")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    BULK_FIELD_NUMBER: _ClassVar[int]
    model: str
    pixels: _resources_pb2.Pixels
    bulk: bool
    def __init__(self, model: _Optional[str] = ..., pixels: _Optional[_Union[_resources_pb2.Pixels, _Mapping]] = ..., bulk: _Optional[bool] = ...) -> None: ...

class GetMapResponse(_message.Message):
    __slots__ = ("shape", "values")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    shape: _containers.RepeatedScalarFieldContainer[int]
    values: bytes
    def __init__(self, shape: _Optional[_Iterable[int]] = ..., values: _Optional[bytes] = ...) -> None: ...

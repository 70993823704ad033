from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Precision(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PRECISION_UNSPECIFIED: _ClassVar[Precision]
    PRECISION_INT8: _ClassVar[Precision]
    PRECISION_FP16: _ClassVar[Precision]
    PRECISION_FP32: _ClassVar[Precision]
PRECISION_UNSPECIFIED: Precision
PRECISION_INT8: Precision
PRECISION_FP16: Precision
PRECISION_FP32: Precision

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

class EmbedImageRequest(_message.Message):
    __slots__ = ("image", "space", "precision", "with_windows", "bulk", "cache", "collection")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    WITH_WINDOWS_FIELD_NUMBER: _ClassVar[int]
    BULK_FIELD_NUMBER: _ClassVar[int]
    CACHE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    image: _resources_pb2.Image
    space: str
    precision: Precision
    with_windows: bool
    bulk: bool
    cache: bool
    collection: str
    def __init__(self, image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., space: _Optional[str] = ..., precision: _Optional[_Union[Precision, str]] = ..., with_windows: _Optional[bool] = ..., bulk: _Optional[bool] = ..., cache: _Optional[bool] = ..., collection: _Optional[str] = ...) -> None: ...

class EmbedImageResponse(_message.Message):
    __slots__ = ("embedding", "space")
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    embedding: _resources_pb2.Embedding
    space: _resources_pb2.Space
    def __init__(self, embedding: _Optional[_Union[_resources_pb2.Embedding, _Mapping]] = ..., space: _Optional[_Union[_resources_pb2.Space, _Mapping]] = ...) -> None: ...

class EmbedTextsRequest(_message.Message):
    __slots__ = ("texts", "space", "precision", "cache")
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    CACHE_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    space: str
    precision: Precision
    cache: bool
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., space: _Optional[str] = ..., precision: _Optional[_Union[Precision, str]] = ..., cache: _Optional[bool] = ...) -> None: ...

class EmbedTextsResponse(_message.Message):
    __slots__ = ("embeddings", "space")
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    embeddings: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Embedding]
    space: _resources_pb2.Space
    def __init__(self, embeddings: _Optional[_Iterable[_Union[_resources_pb2.Embedding, _Mapping]]] = ..., space: _Optional[_Union[_resources_pb2.Space, _Mapping]] = ...) -> None: ...

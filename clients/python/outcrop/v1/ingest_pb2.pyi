from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ExtractOptions(_message.Message):
    __slots__ = ("with_images", "skip_ocr", "skip_kinds")
    WITH_IMAGES_FIELD_NUMBER: _ClassVar[int]
    SKIP_OCR_FIELD_NUMBER: _ClassVar[int]
    SKIP_KINDS_FIELD_NUMBER: _ClassVar[int]
    with_images: bool
    skip_ocr: bool
    skip_kinds: bool
    def __init__(self, with_images: _Optional[bool] = ..., skip_ocr: _Optional[bool] = ..., skip_kinds: _Optional[bool] = ...) -> None: ...

class ExtractFiguresRequest(_message.Message):
    __slots__ = ("options", "chunk")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    options: ExtractOptions
    chunk: bytes
    def __init__(self, options: _Optional[_Union[ExtractOptions, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class ExtractFiguresResponse(_message.Message):
    __slots__ = ("figure", "image_chunk", "warning")
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_CHUNK_FIELD_NUMBER: _ClassVar[int]
    WARNING_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    image_chunk: bytes
    warning: str
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ..., image_chunk: _Optional[bytes] = ..., warning: _Optional[str] = ...) -> None: ...

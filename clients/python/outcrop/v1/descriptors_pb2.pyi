import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from outcrop.v1 import jobs_pb2 as _jobs_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FileFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FILE_FORMAT_UNSPECIFIED: _ClassVar[FileFormat]
    FILE_FORMAT_PNG: _ClassVar[FileFormat]
    FILE_FORMAT_TIFF: _ClassVar[FileFormat]
    FILE_FORMAT_JPEG: _ClassVar[FileFormat]
FILE_FORMAT_UNSPECIFIED: FileFormat
FILE_FORMAT_PNG: FileFormat
FILE_FORMAT_TIFF: FileFormat
FILE_FORMAT_JPEG: FileFormat

class SegmentRequest(_message.Message):
    __slots__ = ("image", "figure_id", "collection", "space", "micrometres_per_pixel", "with_grains", "label_image", "overlay")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    FIGURE_ID_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    MICROMETRES_PER_PIXEL_FIELD_NUMBER: _ClassVar[int]
    WITH_GRAINS_FIELD_NUMBER: _ClassVar[int]
    LABEL_IMAGE_FIELD_NUMBER: _ClassVar[int]
    OVERLAY_FIELD_NUMBER: _ClassVar[int]
    image: _resources_pb2.Image
    figure_id: str
    collection: str
    space: str
    micrometres_per_pixel: float
    with_grains: bool
    label_image: FileFormat
    overlay: FileFormat
    def __init__(self, image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., figure_id: _Optional[str] = ..., collection: _Optional[str] = ..., space: _Optional[str] = ..., micrometres_per_pixel: _Optional[float] = ..., with_grains: _Optional[bool] = ..., label_image: _Optional[_Union[FileFormat, str]] = ..., overlay: _Optional[_Union[FileFormat, str]] = ...) -> None: ...

class Grain(_message.Message):
    __slots__ = ("number", "x", "y", "box", "area", "perimeter", "equivalent_diameter", "longest_diameter", "shortest_diameter", "max_feret_diameter", "min_feret_diameter", "circularity", "elongation", "orientation")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    PERIMETER_FIELD_NUMBER: _ClassVar[int]
    EQUIVALENT_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    LONGEST_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    MAX_FERET_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    MIN_FERET_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    CIRCULARITY_FIELD_NUMBER: _ClassVar[int]
    ELONGATION_FIELD_NUMBER: _ClassVar[int]
    ORIENTATION_FIELD_NUMBER: _ClassVar[int]
    number: int
    x: float
    y: float
    box: _resources_pb2.Box
    area: float
    perimeter: float
    equivalent_diameter: float
    longest_diameter: float
    shortest_diameter: float
    max_feret_diameter: float
    min_feret_diameter: float
    circularity: float
    elongation: float
    orientation: float
    def __init__(self, number: _Optional[int] = ..., x: _Optional[float] = ..., y: _Optional[float] = ..., box: _Optional[_Union[_resources_pb2.Box, _Mapping]] = ..., area: _Optional[float] = ..., perimeter: _Optional[float] = ..., equivalent_diameter: _Optional[float] = ..., longest_diameter: _Optional[float] = ..., shortest_diameter: _Optional[float] = ..., max_feret_diameter: _Optional[float] = ..., min_feret_diameter: _Optional[float] = ..., circularity: _Optional[float] = ..., elongation: _Optional[float] = ..., orientation: _Optional[float] = ...) -> None: ...

class SizeClass(_message.Message):
    __slots__ = ("name", "least", "most", "count", "area_share")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LEAST_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    AREA_SHARE_FIELD_NUMBER: _ClassVar[int]
    name: str
    least: float
    most: float
    count: int
    area_share: float
    def __init__(self, name: _Optional[str] = ..., least: _Optional[float] = ..., most: _Optional[float] = ..., count: _Optional[int] = ..., area_share: _Optional[float] = ...) -> None: ...

class SegmentSummary(_message.Message):
    __slots__ = ("width", "height", "micrometres_per_pixel", "count", "coverage", "mean_diameter", "d10", "d50", "d90", "size_classes", "superpixels", "colours")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    MICROMETRES_PER_PIXEL_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    MEAN_DIAMETER_FIELD_NUMBER: _ClassVar[int]
    D10_FIELD_NUMBER: _ClassVar[int]
    D50_FIELD_NUMBER: _ClassVar[int]
    D90_FIELD_NUMBER: _ClassVar[int]
    SIZE_CLASSES_FIELD_NUMBER: _ClassVar[int]
    SUPERPIXELS_FIELD_NUMBER: _ClassVar[int]
    COLOURS_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    micrometres_per_pixel: float
    count: int
    coverage: float
    mean_diameter: float
    d10: float
    d50: float
    d90: float
    size_classes: _containers.RepeatedCompositeFieldContainer[SizeClass]
    superpixels: int
    colours: int
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., micrometres_per_pixel: _Optional[float] = ..., count: _Optional[int] = ..., coverage: _Optional[float] = ..., mean_diameter: _Optional[float] = ..., d10: _Optional[float] = ..., d50: _Optional[float] = ..., d90: _Optional[float] = ..., size_classes: _Optional[_Iterable[_Union[SizeClass, _Mapping]]] = ..., superpixels: _Optional[int] = ..., colours: _Optional[int] = ...) -> None: ...

class GrainBatch(_message.Message):
    __slots__ = ("grains",)
    GRAINS_FIELD_NUMBER: _ClassVar[int]
    grains: _containers.RepeatedCompositeFieldContainer[Grain]
    def __init__(self, grains: _Optional[_Iterable[_Union[Grain, _Mapping]]] = ...) -> None: ...

class SegmentResponse(_message.Message):
    __slots__ = ("summary", "grains", "label_image_chunk", "overlay_chunk")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    GRAINS_FIELD_NUMBER: _ClassVar[int]
    LABEL_IMAGE_CHUNK_FIELD_NUMBER: _ClassVar[int]
    OVERLAY_CHUNK_FIELD_NUMBER: _ClassVar[int]
    summary: SegmentSummary
    grains: GrainBatch
    label_image_chunk: bytes
    overlay_chunk: bytes
    def __init__(self, summary: _Optional[_Union[SegmentSummary, _Mapping]] = ..., grains: _Optional[_Union[GrainBatch, _Mapping]] = ..., label_image_chunk: _Optional[bytes] = ..., overlay_chunk: _Optional[bytes] = ...) -> None: ...

class SpaceVersion(_message.Message):
    __slots__ = ("space", "figures", "notes", "create_time", "active")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    space: _resources_pb2.Space
    figures: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    create_time: _timestamp_pb2.Timestamp
    active: bool
    def __init__(self, space: _Optional[_Union[_resources_pb2.Space, _Mapping]] = ..., figures: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., active: _Optional[bool] = ...) -> None: ...

class FitSpaceRequest(_message.Message):
    __slots__ = ("collection", "space", "seed")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    collection: str
    space: str
    seed: int
    def __init__(self, collection: _Optional[str] = ..., space: _Optional[str] = ..., seed: _Optional[int] = ...) -> None: ...

class FitSpaceResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: _jobs_pb2.Job
    def __init__(self, job: _Optional[_Union[_jobs_pb2.Job, _Mapping]] = ...) -> None: ...

class ListSpaceVersionsRequest(_message.Message):
    __slots__ = ("collection", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListSpaceVersionsResponse(_message.Message):
    __slots__ = ("versions", "next_page_token")
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    versions: _containers.RepeatedCompositeFieldContainer[SpaceVersion]
    next_page_token: str
    def __init__(self, versions: _Optional[_Iterable[_Union[SpaceVersion, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ActivateSpaceVersionRequest(_message.Message):
    __slots__ = ("collection", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    version: int
    def __init__(self, collection: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class ActivateSpaceVersionResponse(_message.Message):
    __slots__ = ("version",)
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: SpaceVersion
    def __init__(self, version: _Optional[_Union[SpaceVersion, _Mapping]] = ...) -> None: ...

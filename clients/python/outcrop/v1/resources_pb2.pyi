import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Box(_message.Message):
    __slots__ = ("x0", "y0", "x1", "y1")
    X0_FIELD_NUMBER: _ClassVar[int]
    Y0_FIELD_NUMBER: _ClassVar[int]
    X1_FIELD_NUMBER: _ClassVar[int]
    Y1_FIELD_NUMBER: _ClassVar[int]
    x0: float
    y0: float
    x1: float
    y1: float
    def __init__(self, x0: _Optional[float] = ..., y0: _Optional[float] = ..., x1: _Optional[float] = ..., y1: _Optional[float] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Location(_message.Message):
    __slots__ = ("latitude", "longitude")
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    latitude: float
    longitude: float
    def __init__(self, latitude: _Optional[float] = ..., longitude: _Optional[float] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("text", "integer", "number", "flag", "date", "time", "location")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    FLAG_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    text: str
    integer: int
    number: float
    flag: bool
    date: str
    time: _timestamp_pb2.Timestamp
    location: Location
    def __init__(self, text: _Optional[str] = ..., integer: _Optional[int] = ..., number: _Optional[float] = ..., flag: _Optional[bool] = ..., date: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., location: _Optional[_Union[Location, _Mapping]] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("file", "pixels", "micrometres_per_pixel")
    FILE_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    MICROMETRES_PER_PIXEL_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    pixels: Pixels
    micrometres_per_pixel: float
    def __init__(self, file: _Optional[bytes] = ..., pixels: _Optional[_Union[Pixels, _Mapping]] = ..., micrometres_per_pixel: _Optional[float] = ...) -> None: ...

class Pixels(_message.Message):
    __slots__ = ("width", "height", "rgb")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    RGB_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    rgb: bytes
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., rgb: _Optional[bytes] = ...) -> None: ...

class Condition(_message.Message):
    __slots__ = ("field", "any_of", "range", "map_box", "radius", "negate")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    ANY_OF_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    MAP_BOX_FIELD_NUMBER: _ClassVar[int]
    RADIUS_FIELD_NUMBER: _ClassVar[int]
    NEGATE_FIELD_NUMBER: _ClassVar[int]
    field: str
    any_of: AnyOf
    range: Range
    map_box: MapBox
    radius: Radius
    negate: bool
    def __init__(self, field: _Optional[str] = ..., any_of: _Optional[_Union[AnyOf, _Mapping]] = ..., range: _Optional[_Union[Range, _Mapping]] = ..., map_box: _Optional[_Union[MapBox, _Mapping]] = ..., radius: _Optional[_Union[Radius, _Mapping]] = ..., negate: _Optional[bool] = ...) -> None: ...

class AnyOf(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedCompositeFieldContainer[Value]
    def __init__(self, values: _Optional[_Iterable[_Union[Value, _Mapping]]] = ...) -> None: ...

class Range(_message.Message):
    __slots__ = ("min", "max", "exclude_min", "exclude_max")
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_MIN_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_MAX_FIELD_NUMBER: _ClassVar[int]
    min: Value
    max: Value
    exclude_min: bool
    exclude_max: bool
    def __init__(self, min: _Optional[_Union[Value, _Mapping]] = ..., max: _Optional[_Union[Value, _Mapping]] = ..., exclude_min: _Optional[bool] = ..., exclude_max: _Optional[bool] = ...) -> None: ...

class MapBox(_message.Message):
    __slots__ = ("south_west", "north_east")
    SOUTH_WEST_FIELD_NUMBER: _ClassVar[int]
    NORTH_EAST_FIELD_NUMBER: _ClassVar[int]
    south_west: Location
    north_east: Location
    def __init__(self, south_west: _Optional[_Union[Location, _Mapping]] = ..., north_east: _Optional[_Union[Location, _Mapping]] = ...) -> None: ...

class Radius(_message.Message):
    __slots__ = ("centre", "kilometres")
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    KILOMETRES_FIELD_NUMBER: _ClassVar[int]
    centre: Location
    kilometres: float
    def __init__(self, centre: _Optional[_Union[Location, _Mapping]] = ..., kilometres: _Optional[float] = ...) -> None: ...

class Prediction(_message.Message):
    __slots__ = ("label", "confidence", "version", "other_labels")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    OTHER_LABELS_FIELD_NUMBER: _ClassVar[int]
    label: str
    confidence: float
    version: int
    other_labels: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, label: _Optional[str] = ..., confidence: _Optional[float] = ..., version: _Optional[int] = ..., other_labels: _Optional[_Iterable[str]] = ...) -> None: ...

class Figure(_message.Message):
    __slots__ = ("id", "document_id", "source", "page", "box", "caption_label", "caption", "text", "width", "height", "kind", "subkind", "kind_confidence", "labels", "predictions", "metadata")
    class PredictionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Prediction
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Prediction, _Mapping]] = ...) -> None: ...
    class MetadataEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CAPTION_LABEL_FIELD_NUMBER: _ClassVar[int]
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUBKIND_FIELD_NUMBER: _ClassVar[int]
    KIND_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    document_id: str
    source: str
    page: int
    box: Box
    caption_label: str
    caption: str
    text: str
    width: int
    height: int
    kind: str
    subkind: str
    kind_confidence: float
    labels: _containers.RepeatedScalarFieldContainer[str]
    predictions: _containers.MessageMap[str, Prediction]
    metadata: _containers.MessageMap[str, Value]
    def __init__(self, id: _Optional[str] = ..., document_id: _Optional[str] = ..., source: _Optional[str] = ..., page: _Optional[int] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., caption_label: _Optional[str] = ..., caption: _Optional[str] = ..., text: _Optional[str] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., kind: _Optional[str] = ..., subkind: _Optional[str] = ..., kind_confidence: _Optional[float] = ..., labels: _Optional[_Iterable[str]] = ..., predictions: _Optional[_Mapping[str, Prediction]] = ..., metadata: _Optional[_Mapping[str, Value]] = ...) -> None: ...

class Space(_message.Message):
    __slots__ = ("name", "fingerprint", "dimension", "has_text", "raw_fingerprint", "version", "version_key")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    HAS_TEXT_FIELD_NUMBER: _ClassVar[int]
    RAW_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    VERSION_KEY_FIELD_NUMBER: _ClassVar[int]
    name: str
    fingerprint: str
    dimension: int
    has_text: bool
    raw_fingerprint: str
    version: int
    version_key: str
    def __init__(self, name: _Optional[str] = ..., fingerprint: _Optional[str] = ..., dimension: _Optional[int] = ..., has_text: _Optional[bool] = ..., raw_fingerprint: _Optional[str] = ..., version: _Optional[int] = ..., version_key: _Optional[str] = ...) -> None: ...

class Embedding(_message.Message):
    __slots__ = ("values", "dimension", "window_vectors", "window_boxes", "euclidean", "window_dimension", "micrometres_per_pixel", "raw")
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    WINDOW_VECTORS_FIELD_NUMBER: _ClassVar[int]
    WINDOW_BOXES_FIELD_NUMBER: _ClassVar[int]
    EUCLIDEAN_FIELD_NUMBER: _ClassVar[int]
    WINDOW_DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MICROMETRES_PER_PIXEL_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    dimension: int
    window_vectors: bytes
    window_boxes: _containers.RepeatedScalarFieldContainer[float]
    euclidean: bool
    window_dimension: int
    micrometres_per_pixel: float
    raw: bytes
    def __init__(self, values: _Optional[_Iterable[float]] = ..., dimension: _Optional[int] = ..., window_vectors: _Optional[bytes] = ..., window_boxes: _Optional[_Iterable[float]] = ..., euclidean: _Optional[bool] = ..., window_dimension: _Optional[int] = ..., micrometres_per_pixel: _Optional[float] = ..., raw: _Optional[bytes] = ...) -> None: ...

from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EmbeddedFigure(_message.Message):
    __slots__ = ("caption", "text", "embeddings")
    class EmbeddingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _resources_pb2.Embedding
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_resources_pb2.Embedding, _Mapping]] = ...) -> None: ...
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    caption: str
    text: str
    embeddings: _containers.MessageMap[str, _resources_pb2.Embedding]
    def __init__(self, caption: _Optional[str] = ..., text: _Optional[str] = ..., embeddings: _Optional[_Mapping[str, _resources_pb2.Embedding]] = ...) -> None: ...

class LabelFiguresRequest(_message.Message):
    __slots__ = ("collection", "figures")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    collection: _store_pb2.CollectionRecord
    figures: _containers.RepeatedCompositeFieldContainer[EmbeddedFigure]
    def __init__(self, collection: _Optional[_Union[_store_pb2.CollectionRecord, _Mapping]] = ..., figures: _Optional[_Iterable[_Union[EmbeddedFigure, _Mapping]]] = ...) -> None: ...

class LabelFiguresResponse(_message.Message):
    __slots__ = ("figures",)
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Figure]
    def __init__(self, figures: _Optional[_Iterable[_Union[_resources_pb2.Figure, _Mapping]]] = ...) -> None: ...

class LabelImageRequest(_message.Message):
    __slots__ = ("collection", "image", "labels", "classifier", "caption", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: _store_pb2.CollectionRecord
    image: _resources_pb2.Image
    labels: _containers.RepeatedScalarFieldContainer[str]
    classifier: str
    caption: str
    version: int
    def __init__(self, collection: _Optional[_Union[_store_pb2.CollectionRecord, _Mapping]] = ..., image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., labels: _Optional[_Iterable[str]] = ..., classifier: _Optional[str] = ..., caption: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class LabelImageResponse(_message.Message):
    __slots__ = ("predictions",)
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Prediction]
    def __init__(self, predictions: _Optional[_Iterable[_Union[_resources_pb2.Prediction, _Mapping]]] = ...) -> None: ...

class CheckTaxonomyRequest(_message.Message):
    __slots__ = ("taxonomy",)
    TAXONOMY_FIELD_NUMBER: _ClassVar[int]
    taxonomy: str
    def __init__(self, taxonomy: _Optional[str] = ...) -> None: ...

class CheckTaxonomyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

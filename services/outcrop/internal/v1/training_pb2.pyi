from outcrop.internal.v1 import store_pb2 as _store_pb2
from outcrop.v1 import classification_pb2 as _classification_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClassifierRecord(_message.Message):
    __slots__ = ("last_version", "versions", "former_active")
    LAST_VERSION_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    FORMER_ACTIVE_FIELD_NUMBER: _ClassVar[int]
    last_version: int
    versions: _containers.RepeatedScalarFieldContainer[int]
    former_active: int
    def __init__(self, last_version: _Optional[int] = ..., versions: _Optional[_Iterable[int]] = ..., former_active: _Optional[int] = ...) -> None: ...

class VersionRecord(_message.Message):
    __slots__ = ("classifier", "probably_wrong", "mistakes")
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    PROBABLY_WRONG_FIELD_NUMBER: _ClassVar[int]
    MISTAKES_FIELD_NUMBER: _ClassVar[int]
    classifier: _classification_pb2.Classifier
    probably_wrong: _containers.RepeatedCompositeFieldContainer[_classification_pb2.Suggestion]
    mistakes: _containers.RepeatedCompositeFieldContainer[_classification_pb2.Mistake]
    def __init__(self, classifier: _Optional[_Union[_classification_pb2.Classifier, _Mapping]] = ..., probably_wrong: _Optional[_Iterable[_Union[_classification_pb2.Suggestion, _Mapping]]] = ..., mistakes: _Optional[_Iterable[_Union[_classification_pb2.Mistake, _Mapping]]] = ...) -> None: ...

class StoredExample(_message.Message):
    __slots__ = ("id", "labels", "embeddings", "thumbnail", "folder", "group", "split")
    ID_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    id: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    embeddings: _containers.RepeatedCompositeFieldContainer[_store_pb2.Span]
    thumbnail: _store_pb2.Span
    folder: str
    group: str
    split: str
    def __init__(self, id: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., embeddings: _Optional[_Iterable[_Union[_store_pb2.Span, _Mapping]]] = ..., thumbnail: _Optional[_Union[_store_pb2.Span, _Mapping]] = ..., folder: _Optional[str] = ..., group: _Optional[str] = ..., split: _Optional[str] = ...) -> None: ...

class CheckTrainingRequest(_message.Message):
    __slots__ = ("settings", "examples")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    settings: _classification_pb2.TrainingSettings
    examples: _containers.RepeatedCompositeFieldContainer[StoredExample]
    def __init__(self, settings: _Optional[_Union[_classification_pb2.TrainingSettings, _Mapping]] = ..., examples: _Optional[_Iterable[_Union[StoredExample, _Mapping]]] = ...) -> None: ...

class CheckTrainingResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TrainRequest(_message.Message):
    __slots__ = ("collection_uid", "classifier", "examples")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    classifier: _classification_pb2.Classifier
    examples: _containers.RepeatedCompositeFieldContainer[StoredExample]
    def __init__(self, collection_uid: _Optional[str] = ..., classifier: _Optional[_Union[_classification_pb2.Classifier, _Mapping]] = ..., examples: _Optional[_Iterable[_Union[StoredExample, _Mapping]]] = ...) -> None: ...

class TrainResponse(_message.Message):
    __slots__ = ("progress", "step")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    progress: float
    step: str
    def __init__(self, progress: _Optional[float] = ..., step: _Optional[str] = ...) -> None: ...

class SuggestRequest(_message.Message):
    __slots__ = ("collection_uid", "name", "version", "candidates", "limit")
    COLLECTION_UID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    collection_uid: str
    name: str
    version: int
    candidates: _containers.RepeatedCompositeFieldContainer[StoredExample]
    limit: int
    def __init__(self, collection_uid: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ..., candidates: _Optional[_Iterable[_Union[StoredExample, _Mapping]]] = ..., limit: _Optional[int] = ...) -> None: ...

class SuggestResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[_classification_pb2.Suggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[_classification_pb2.Suggestion, _Mapping]]] = ...) -> None: ...

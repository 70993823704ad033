import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from outcrop.v1 import evaluation_pb2 as _evaluation_pb2
from outcrop.v1 import jobs_pb2 as _jobs_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SuggestionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SUGGESTION_KIND_UNSPECIFIED: _ClassVar[SuggestionKind]
    SUGGESTION_KIND_NEXT: _ClassVar[SuggestionKind]
    SUGGESTION_KIND_WRONG: _ClassVar[SuggestionKind]
SUGGESTION_KIND_UNSPECIFIED: SuggestionKind
SUGGESTION_KIND_NEXT: SuggestionKind
SUGGESTION_KIND_WRONG: SuggestionKind

class ClassifyRequest(_message.Message):
    __slots__ = ("collection", "image", "labels", "classifier", "caption", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    image: _resources_pb2.Image
    labels: _containers.RepeatedScalarFieldContainer[str]
    classifier: str
    caption: str
    version: int
    def __init__(self, collection: _Optional[str] = ..., image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ..., labels: _Optional[_Iterable[str]] = ..., classifier: _Optional[str] = ..., caption: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class ClassifyResponse(_message.Message):
    __slots__ = ("predictions",)
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Prediction]
    def __init__(self, predictions: _Optional[_Iterable[_Union[_resources_pb2.Prediction, _Mapping]]] = ...) -> None: ...

class TrainingSettings(_message.Message):
    __slots__ = ("type", "space", "filter", "labels", "structure", "folds", "seed")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    STRUCTURE_FIELD_NUMBER: _ClassVar[int]
    FOLDS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    type: str
    space: str
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    labels: _containers.RepeatedScalarFieldContainer[str]
    structure: _evaluation_pb2.ClassStructure
    folds: int
    seed: int
    def __init__(self, type: _Optional[str] = ..., space: _Optional[str] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ..., labels: _Optional[_Iterable[str]] = ..., structure: _Optional[_Union[_evaluation_pb2.ClassStructure, _Mapping]] = ..., folds: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class Classifier(_message.Message):
    __slots__ = ("name", "version", "active", "create_time", "settings", "spaces", "description", "classes", "examples", "evaluation", "notes", "problem")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: int
    active: bool
    create_time: _timestamp_pb2.Timestamp
    settings: TrainingSettings
    spaces: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Space]
    description: str
    classes: _containers.RepeatedScalarFieldContainer[str]
    examples: int
    evaluation: _evaluation_pb2.Evaluation
    notes: _containers.RepeatedScalarFieldContainer[str]
    problem: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[int] = ..., active: _Optional[bool] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., settings: _Optional[_Union[TrainingSettings, _Mapping]] = ..., spaces: _Optional[_Iterable[_Union[_resources_pb2.Space, _Mapping]]] = ..., description: _Optional[str] = ..., classes: _Optional[_Iterable[str]] = ..., examples: _Optional[int] = ..., evaluation: _Optional[_Union[_evaluation_pb2.Evaluation, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ..., problem: _Optional[str] = ...) -> None: ...

class TrainClassifierRequest(_message.Message):
    __slots__ = ("collection", "name", "settings", "activate")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    ACTIVATE_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    settings: TrainingSettings
    activate: bool
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., settings: _Optional[_Union[TrainingSettings, _Mapping]] = ..., activate: _Optional[bool] = ...) -> None: ...

class TrainClassifierResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: _jobs_pb2.Job
    def __init__(self, job: _Optional[_Union[_jobs_pb2.Job, _Mapping]] = ...) -> None: ...

class GetClassifierRequest(_message.Message):
    __slots__ = ("collection", "name", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    version: int
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class GetClassifierResponse(_message.Message):
    __slots__ = ("classifier",)
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    classifier: Classifier
    def __init__(self, classifier: _Optional[_Union[Classifier, _Mapping]] = ...) -> None: ...

class ListClassifiersRequest(_message.Message):
    __slots__ = ("collection", "name", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListClassifiersResponse(_message.Message):
    __slots__ = ("classifiers", "next_page_token")
    CLASSIFIERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    classifiers: _containers.RepeatedCompositeFieldContainer[Classifier]
    next_page_token: str
    def __init__(self, classifiers: _Optional[_Iterable[_Union[Classifier, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ActivateClassifierRequest(_message.Message):
    __slots__ = ("collection", "name", "version", "restore")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    version: int
    restore: bool
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ..., restore: _Optional[bool] = ...) -> None: ...

class ActivateClassifierResponse(_message.Message):
    __slots__ = ("classifier",)
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    classifier: Classifier
    def __init__(self, classifier: _Optional[_Union[Classifier, _Mapping]] = ...) -> None: ...

class DeactivateClassifierRequest(_message.Message):
    __slots__ = ("collection", "name")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class DeactivateClassifierResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteClassifierRequest(_message.Message):
    __slots__ = ("collection", "name", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    version: int
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class DeleteClassifierResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SuggestLabelsRequest(_message.Message):
    __slots__ = ("collection", "name", "version", "kind", "limit", "filter")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    version: int
    kind: SuggestionKind
    limit: int
    filter: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Condition]
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ..., kind: _Optional[_Union[SuggestionKind, str]] = ..., limit: _Optional[int] = ..., filter: _Optional[_Iterable[_Union[_resources_pb2.Condition, _Mapping]]] = ...) -> None: ...

class Suggestion(_message.Message):
    __slots__ = ("figure", "prediction", "reason")
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    prediction: _resources_pb2.Prediction
    reason: str
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ..., prediction: _Optional[_Union[_resources_pb2.Prediction, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class SuggestLabelsResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[Suggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[Suggestion, _Mapping]]] = ...) -> None: ...

class ListMistakesRequest(_message.Message):
    __slots__ = ("collection", "name", "version", "label", "taken_for", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    TAKEN_FOR_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    name: str
    version: int
    label: str
    taken_for: str
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., name: _Optional[str] = ..., version: _Optional[int] = ..., label: _Optional[str] = ..., taken_for: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class Mistake(_message.Message):
    __slots__ = ("figure", "label", "prediction")
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    figure: _resources_pb2.Figure
    label: str
    prediction: _resources_pb2.Prediction
    def __init__(self, figure: _Optional[_Union[_resources_pb2.Figure, _Mapping]] = ..., label: _Optional[str] = ..., prediction: _Optional[_Union[_resources_pb2.Prediction, _Mapping]] = ...) -> None: ...

class ListMistakesResponse(_message.Message):
    __slots__ = ("mistakes", "next_page_token")
    MISTAKES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    mistakes: _containers.RepeatedCompositeFieldContainer[Mistake]
    next_page_token: str
    def __init__(self, mistakes: _Optional[_Iterable[_Union[Mistake, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

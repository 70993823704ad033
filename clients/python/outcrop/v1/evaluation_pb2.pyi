from outcrop.v1 import extraction_pb2 as _extraction_pb2
from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Task(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TASK_UNSPECIFIED: _ClassVar[Task]
    TASK_CLASSIFY: _ClassVar[Task]
    TASK_RETRIEVE: _ClassVar[Task]
TASK_UNSPECIFIED: Task
TASK_CLASSIFY: Task
TASK_RETRIEVE: Task

class ClassStructure(_message.Message):
    __slots__ = ("parents", "several_labels")
    class ParentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PARENTS_FIELD_NUMBER: _ClassVar[int]
    SEVERAL_LABELS_FIELD_NUMBER: _ClassVar[int]
    parents: _containers.ScalarMap[str, str]
    several_labels: bool
    def __init__(self, parents: _Optional[_Mapping[str, str]] = ..., several_labels: _Optional[bool] = ...) -> None: ...

class EvaluationSettings(_message.Message):
    __slots__ = ("task", "spaces", "classifiers", "structure", "also_flat", "folds", "repeats", "seed", "depths", "precision", "report_title")
    TASK_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIERS_FIELD_NUMBER: _ClassVar[int]
    STRUCTURE_FIELD_NUMBER: _ClassVar[int]
    ALSO_FLAT_FIELD_NUMBER: _ClassVar[int]
    FOLDS_FIELD_NUMBER: _ClassVar[int]
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    DEPTHS_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    REPORT_TITLE_FIELD_NUMBER: _ClassVar[int]
    task: Task
    spaces: _containers.RepeatedScalarFieldContainer[str]
    classifiers: _containers.RepeatedScalarFieldContainer[str]
    structure: ClassStructure
    also_flat: bool
    folds: int
    repeats: int
    seed: int
    depths: _containers.RepeatedScalarFieldContainer[int]
    precision: _extraction_pb2.Precision
    report_title: str
    def __init__(self, task: _Optional[_Union[Task, str]] = ..., spaces: _Optional[_Iterable[str]] = ..., classifiers: _Optional[_Iterable[str]] = ..., structure: _Optional[_Union[ClassStructure, _Mapping]] = ..., also_flat: _Optional[bool] = ..., folds: _Optional[int] = ..., repeats: _Optional[int] = ..., seed: _Optional[int] = ..., depths: _Optional[_Iterable[int]] = ..., precision: _Optional[_Union[_extraction_pb2.Precision, str]] = ..., report_title: _Optional[str] = ...) -> None: ...

class LabelledExample(_message.Message):
    __slots__ = ("name", "labels", "group", "split")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    name: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    group: str
    split: str
    def __init__(self, name: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., group: _Optional[str] = ..., split: _Optional[str] = ...) -> None: ...

class EvaluationStart(_message.Message):
    __slots__ = ("settings", "examples")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    settings: EvaluationSettings
    examples: _containers.RepeatedCompositeFieldContainer[LabelledExample]
    def __init__(self, settings: _Optional[_Union[EvaluationSettings, _Mapping]] = ..., examples: _Optional[_Iterable[_Union[LabelledExample, _Mapping]]] = ...) -> None: ...

class ExampleImage(_message.Message):
    __slots__ = ("index", "image")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    index: int
    image: _resources_pb2.Image
    def __init__(self, index: _Optional[int] = ..., image: _Optional[_Union[_resources_pb2.Image, _Mapping]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("start", "image")
    START_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    start: EvaluationStart
    image: ExampleImage
    def __init__(self, start: _Optional[_Union[EvaluationStart, _Mapping]] = ..., image: _Optional[_Union[ExampleImage, _Mapping]] = ...) -> None: ...

class Score(_message.Message):
    __slots__ = ("name", "value", "spread")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: float
    spread: float
    def __init__(self, name: _Optional[str] = ..., value: _Optional[float] = ..., spread: _Optional[float] = ...) -> None: ...

class ClassEvaluation(_message.Message):
    __slots__ = ("label", "examples", "scores", "confusion")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    CONFUSION_FIELD_NUMBER: _ClassVar[int]
    label: str
    examples: int
    scores: _containers.RepeatedCompositeFieldContainer[Score]
    confusion: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, label: _Optional[str] = ..., examples: _Optional[int] = ..., scores: _Optional[_Iterable[_Union[Score, _Mapping]]] = ..., confusion: _Optional[_Iterable[int]] = ...) -> None: ...

class Evaluation(_message.Message):
    __slots__ = ("space", "classifier", "hierarchical", "method", "scores", "classes", "description")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    HIERARCHICAL_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    space: str
    classifier: str
    hierarchical: bool
    method: str
    scores: _containers.RepeatedCompositeFieldContainer[Score]
    classes: _containers.RepeatedCompositeFieldContainer[ClassEvaluation]
    description: str
    def __init__(self, space: _Optional[str] = ..., classifier: _Optional[str] = ..., hierarchical: _Optional[bool] = ..., method: _Optional[str] = ..., scores: _Optional[_Iterable[_Union[Score, _Mapping]]] = ..., classes: _Optional[_Iterable[_Union[ClassEvaluation, _Mapping]]] = ..., description: _Optional[str] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("friedman_statistic", "friedman_p", "mean_ranks", "critical_difference", "nemenyi_p")
    FRIEDMAN_STATISTIC_FIELD_NUMBER: _ClassVar[int]
    FRIEDMAN_P_FIELD_NUMBER: _ClassVar[int]
    MEAN_RANKS_FIELD_NUMBER: _ClassVar[int]
    CRITICAL_DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    NEMENYI_P_FIELD_NUMBER: _ClassVar[int]
    friedman_statistic: float
    friedman_p: float
    mean_ranks: _containers.RepeatedScalarFieldContainer[float]
    critical_difference: float
    nemenyi_p: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, friedman_statistic: _Optional[float] = ..., friedman_p: _Optional[float] = ..., mean_ranks: _Optional[_Iterable[float]] = ..., critical_difference: _Optional[float] = ..., nemenyi_p: _Optional[_Iterable[float]] = ...) -> None: ...

class EvaluationSummary(_message.Message):
    __slots__ = ("images", "notes", "comparison")
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    images: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    comparison: Comparison
    def __init__(self, images: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ...) -> None: ...

class EvaluationProgress(_message.Message):
    __slots__ = ("step", "done", "total")
    STEP_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    step: str
    done: int
    total: int
    def __init__(self, step: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...

class UnreadableExample(_message.Message):
    __slots__ = ("index", "cause")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    index: int
    cause: str
    def __init__(self, index: _Optional[int] = ..., cause: _Optional[str] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("progress", "unreadable", "result", "summary", "report")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    progress: EvaluationProgress
    unreadable: UnreadableExample
    result: Evaluation
    summary: EvaluationSummary
    report: bytes
    def __init__(self, progress: _Optional[_Union[EvaluationProgress, _Mapping]] = ..., unreadable: _Optional[_Union[UnreadableExample, _Mapping]] = ..., result: _Optional[_Union[Evaluation, _Mapping]] = ..., summary: _Optional[_Union[EvaluationSummary, _Mapping]] = ..., report: _Optional[bytes] = ...) -> None: ...

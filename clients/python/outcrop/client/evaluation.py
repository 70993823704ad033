"""Scoring spaces and classifiers on labelled images."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self

from outcrop.client.base import Connection, texts
from outcrop.client.embedding import precision_name
from outcrop.client.inputs import ImageInput, image_message, path_id
from outcrop.errors import InvalidArgument, UnreadableFile
from outcrop.v1 import evaluation_pb2 as pb
from outcrop.v1.evaluation_pb2_grpc import EvaluationServiceStub

log = logging.getLogger(__name__)


class Example(NamedTuple):
    image: ImageInput
    labels: str | Sequence[str]
    group: str = ""
    split: str = ""
    name: str = ""


@dataclass(frozen=True)
class Evaluation:
    """One configuration's scores, as fractions of 1."""

    space: str
    classifier: str
    hierarchical: bool
    method: str
    description: str
    scores: dict[str, float]
    spread: dict[str, float]
    classes: dict[str, dict[str, float]] = field(repr=False)
    """For each label: its number of `examples`, and its scores."""
    confusion: list[list[int]] = field(repr=False)
    """True x predicted, in the order of `classes`."""

    @classmethod
    def of(cls, message: pb.Evaluation) -> Self:
        return cls(
            message.space,
            message.classifier,
            message.hierarchical,
            message.method,
            message.description,
            _values(message.scores),
            {score.name: round(score.spread, 6) for score in message.scores if score.HasField("spread")},
            {own.label: {"examples": own.examples, **_values(own.scores)} for own in message.classes},
            [list(own.confusion) for own in message.classes if own.confusion],
        )


@dataclass(frozen=True)
class Comparison:
    """Friedman's and Nemenyi's tests. Lists follow the order of the results."""

    friedman_statistic: float
    friedman_p: float
    critical_difference: float
    mean_ranks: list[float]
    nemenyi_p: list[list[float]]

    @classmethod
    def of(cls, message: pb.Comparison) -> Self:
        count, flat = len(message.mean_ranks), list(message.nemenyi_p)
        table = [flat[start : start + count] for start in range(0, len(flat), count)]
        tests = message.friedman_statistic, message.friedman_p, message.critical_difference
        return cls(*tests, list(message.mean_ranks), table)


@dataclass(frozen=True)
class Study:
    results: list[Evaluation]
    comparison: Comparison | None
    images: int
    notes: list[str]
    report: str = field(repr=False)
    """An HTML page, if one was asked for."""


class EvaluationCalls(Connection):
    def evaluate(
        self,
        examples: str | os.PathLike[str] | Iterable[Example],
        *,
        task: Literal["classify", "retrieve"] = "classify",
        spaces: Iterable[str] = (),
        classifiers: Iterable[str] = (),
        taxonomy: Mapping[str, str] | None = None,
        also_flat: bool = False,
        several_labels: bool | None = None,
        folds: int = 0,
        repeats: int = 1,
        seed: int = 0,
        depths: Iterable[int] = (),
        precision: str = "",
        report: bool | str | None = False,
        progress: Callable[[str, int, int], None] = lambda step, done, total: None,
        unreadable: Callable[[str, object], None] = lambda name, cause: log.warning("%s: %s", name, cause),
    ) -> Study:
        """Scores each space with each classifier on a labelled folder, or on any examples.

        `taxonomy` gives each label's parent. `report` asks for the HTML page, and may give its title.
        An image that cannot be read is passed to `unreadable`, and left out.
        """
        if task not in ("classify", "retrieve"):
            raise InvalidArgument(f"The task is {task!r}; it must be classify or retrieve.")
        title = "labelled images"
        if isinstance(examples, str | os.PathLike):
            title, examples = Path(path_id(examples)).name, folder_examples(examples)
        listed = [Example(*example) for example in examples]
        names = [example.name or _name(example.image, index) for index, example in enumerate(listed)]
        settings = pb.EvaluationSettings(
            task=f"TASK_{task.upper()}",
            spaces=texts(spaces),
            classifiers=texts(classifiers),
            structure=pb.ClassStructure(parents=taxonomy, several_labels=several_labels),
            also_flat=also_flat,
            folds=folds,
            repeats=repeats,
            seed=seed,
            depths=depths,
            precision=precision_name(precision),
            report_title=(report if isinstance(report, str) else title) if report else None,
        )
        start = pb.EvaluationStart(settings=settings)
        for name, example in zip(names, listed, strict=True):
            start.examples.add(name=name, labels=texts(example.labels), group=example.group, split=example.split)

        def requests() -> Iterator[pb.EvaluateRequest]:
            yield pb.EvaluateRequest(start=start)
            for index, example in enumerate(listed):
                try:
                    yield pb.EvaluateRequest(image=pb.ExampleImage(index=index, image=image_message(example.image)))
                except (OSError, UnreadableFile) as error:
                    unreadable(names[index], error)

        results, summary, page = [], pb.EvaluationSummary(), bytearray()
        for response in EvaluationServiceStub(self._channel).Evaluate(requests()):
            match response.WhichOneof("part"):
                case "progress":
                    progress(response.progress.step, response.progress.done, response.progress.total)
                case "unreadable":
                    unreadable(names[response.unreadable.index], response.unreadable.cause)
                case "result":
                    results.append(Evaluation.of(response.result))
                case "summary":
                    summary = response.summary
                case "report":
                    page += response.report
        comparison = Comparison.of(summary.comparison) if summary.HasField("comparison") else None
        return Study(results, comparison, summary.images, list(summary.notes), page.decode())


def folder_examples(folder: str | os.PathLike[str], warn: Callable[[str], None] = log.warning) -> list[Example]:
    """From the folder's labels.csv, or else from its class folders."""
    from outcrop.tables.dataset import read_dataset

    examples: dict[Path, Example] = {}
    for path, label, group, split in read_dataset(Path(folder), warn):
        name = path_id(path).removeprefix(path_id(folder) + os.sep)
        earlier = examples[path].labels if path in examples else ()
        label = os.fsencode(label).decode(errors="backslashreplace")
        examples[path] = Example(path, [*earlier, label], group or "", split or "", name)
    return list(examples.values())


def _name(image: ImageInput, index: int) -> str:
    return path_id(image) if isinstance(image, str | os.PathLike) else f"image {index + 1}"


def _values(scores: Iterable[pb.Score]) -> dict[str, float]:
    return {score.name: round(score.value, 6) for score in scores}

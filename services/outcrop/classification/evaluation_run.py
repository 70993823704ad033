"""One call of Evaluate: images arrive and are embedded, then every configuration is scored on the same folds."""

import collections
import hashlib
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from outcrop.classification.copies import with_near_copies
from outcrop.classification.evaluation.classification import evaluate_classifier
from outcrop.classification.evaluation.results import Progress, Result
from outcrop.classification.evaluation.retrieval import check_depths, evaluate_retrieval
from outcrop.classification.evaluation.trials import Plan, make_plan
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.folds import linked
from outcrop.classification.learning.training import parse_classifier
from outcrop.classification.preparation import MAX_EXAMPLES, evaluation_message, examples_of, with_class_names
from outcrop.classification.received import Received
from outcrop.classification.sources import Sources
from outcrop.errors import InvalidArgument, UnreadableFile
from outcrop.features import Features
from outcrop.pictures.stored import in_chunks
from outcrop.serving.streaming import Checkpoint
from outcrop.serving.uploads import first_part
from outcrop.spaces import DEFAULT_SPACE
from outcrop.v1 import evaluation_pb2 as pb

MAX_CONFIGURATIONS = 100
_NONE = "none"


@dataclass(frozen=True)
class _Configuration:
    space: str
    classifier: str
    flat: bool

    def __str__(self) -> str:
        return ", ".join([self.space, *[self.classifier] * (self.classifier != _NONE), *["flat"] * self.flat])


class Run:
    def __init__(
        self,
        requests: Iterator[pb.EvaluateRequest],
        images: Received,
        features: Features,
        send: Callable[[pb.EvaluateResponse], None],
        checkpoint: Checkpoint,
    ) -> None:
        """Refuses bad settings and labels at once, and not after an hour of embedding."""
        start: pb.EvaluationStart = first_part(requests, "start")
        self._requests, self._images, self._features = requests, images, features
        self._send, self._checkpoint = send, checkpoint
        self._settings, self._listed = start.settings, start.examples
        if len(self._listed) > MAX_EXAMPLES:
            raise InvalidArgument(f"There are {len(self._listed):,} examples; the limit is {MAX_EXAMPLES:,}.")
        self._depths = check_depths(self._settings.depths)
        self._configurations = _configurations(self._settings)
        self._digests: dict[int, bytes] = {}
        everything = list(range(len(self._listed)))
        self._plan(self._examples(everything), everything)
        spaces = [configuration.space for configuration in self._configurations]
        self._sources = Sources(features, spaces, self._settings.precision, images.folder)

    def embed(self) -> None:
        running: collections.deque[tuple[int, Future[None]]] = collections.deque()
        workers, done = min(4 * self._images.threads, 32), itertools.count(1)

        def finish(index: int, future: Future[None]) -> None:
            try:
                future.result()
            except UnreadableFile as error:
                del self._digests[index]
                self._send(pb.EvaluateResponse(unreadable={"index": index, "cause": str(error)}))
            if (count := next(done)) % 8 == 1:
                self._progress("Embedding", count, len(self._listed))

        pool = ThreadPoolExecutor(workers)
        try:
            for request in self._requests:
                index, image = request.image.index, request.image.image
                if not request.HasField("image") or index in self._images or not 0 <= index < len(self._listed):
                    raise InvalidArgument("After the first, each message must hold the image of another example.")
                self._checkpoint()
                self._images.add(index, image)
                self._digests[index] = hashlib.sha256(image.file or image.pixels.rgb).digest()
                running.append((index, pool.submit(self._sources.add, index, image)))
                while running and (len(running) > 2 * workers or running[0][1].done()):
                    finish(*running.popleft())
            while running:
                finish(*running.popleft())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def score(self) -> None:
        kept = sorted(self._digests)

        def thumbnails(rows: list[int]) -> list[bytes]:
            return self._images.thumbnails([kept[row] for row in rows])

        examples = self._examples(kept)
        self._sources.keep(kept)
        if (vectors := self._sources.fixed_vectors()) is not None:
            examples = replace(examples, groups=with_near_copies(vectors, examples.groups, thumbnails))
        if any("auto" in c.classifier for c in self._configurations):
            examples = with_class_names(examples, self._sources.spaces, self._features)
        plan = self._plan(examples, kept)
        total, done = len(self._configurations) * sum(map(len, plan.rounds)), itertools.count(1)
        self._progress("Scoring", 0, total)
        progress = Progress(lambda: self._progress("Scoring", next(done), total), self._checkpoint)
        results = {}
        for configuration in self._configurations:
            own = replace(examples, taxonomy={}) if configuration.flat else examples
            result = results[str(configuration)] = self._result(configuration, own, plan, progress)
            message = evaluation_message(configuration.space, configuration.classifier, result, own, plan)
            self._send(pb.EvaluateResponse(result=message))
        self._conclude(results, examples, plan, kept, thumbnails)

    def close(self) -> None:
        self._sources.close()

    def _result(self, configuration: _Configuration, examples: Examples, plan: Plan, progress: Progress) -> Result:
        source = self._sources.source(configuration.space, examples, self._checkpoint)
        if self._settings.task != pb.TASK_RETRIEVE:
            return evaluate_classifier(source, examples, plan, configuration.classifier, progress)
        classifier = "" if configuration.classifier == _NONE else configuration.classifier
        return evaluate_retrieval(source, examples, plan, classifier, progress, depths=self._depths)

    def _conclude(
        self, results: dict[str, Result], examples: Examples, plan: Plan, kept: list[int], thumbnails: Callable
    ) -> None:
        summary = pb.EvaluationSummary(images=len(kept), notes=[*examples.notes, *plan.notes])
        if missing := len(self._listed) - len(kept):
            summary.notes.append(f"{missing:,} of {len(self._listed):,} images could not be read, and are left out.")
        scores, comparison = np.array([result.part_scores[result.main_score] for result in results.values()]), None
        if min(scores.shape) > 1:
            from outcrop.classification.evaluation.significance import compare

            comparison = compare(scores)
            fields = vars(replace(comparison, nemenyi_p=comparison.nemenyi_p.ravel()))
            summary.comparison.CopyFrom(pb.Comparison(**fields))
        self._send(pb.EvaluateResponse(summary=summary))
        if self._settings.HasField("report_title"):
            from outcrop.classification.evaluation.report import render_report

            title, names = self._settings.report_title, [self._listed[index].name for index in kept]
            page = render_report(title, results, comparison, examples, plan, summary.notes, names, thumbnails)
            for chunk in in_chunks(page.encode()):
                self._send(pb.EvaluateResponse(report=chunk))

    def _examples(self, indices: list[int]) -> Examples:
        listed = [self._listed[index] for index in indices]
        copies = [self._digests.get(index, index) for index in indices]
        groups = linked(len(listed), [example.group for example in listed], copies) if listed else None
        labels, names = [example.labels for example in listed], [example.name for example in listed]
        return examples_of(labels, names, self._settings.structure, groups, copies)

    def _plan(self, examples: Examples, indices: list[int]) -> Plan:
        settings, split = self._settings, [self._listed[index].split for index in indices]
        return make_plan(examples, split, settings.folds, settings.repeats or 1, settings.seed)

    def _progress(self, step: str, done: int, total: int) -> None:
        self._send(pb.EvaluateResponse(progress=pb.EvaluationProgress(step=step, done=done, total=total)))


def _configurations(settings: pb.EvaluationSettings) -> list[_Configuration]:
    retrieving = settings.task == pb.TASK_RETRIEVE
    classifiers = [
        name if retrieving and name == _NONE else "/".join(parse_classifier(name))
        for name in settings.classifiers or [_NONE if retrieving else "auto"]
    ]
    if settings.also_flat and not settings.structure.parents:
        raise InvalidArgument("Comparing flat with hierarchical classification needs a taxonomy.")
    spaces = dict.fromkeys(space.strip() or DEFAULT_SPACE for space in settings.spaces or [""])
    shapes = (False, True) if settings.also_flat else (False,)
    if (count := len(spaces) * len(set(classifiers)) * len(shapes)) > MAX_CONFIGURATIONS:
        raise InvalidArgument(f"That makes {count:,} configurations; the limit is {MAX_CONFIGURATIONS}.")
    return [_Configuration(*choice) for choice in itertools.product(spaces, dict.fromkeys(classifiers), shapes)]

"""One version of a classifier, from the stored vectors of labelled figures."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from outcrop.classification.copies import exact_copies, with_near_copies
from outcrop.classification.evaluation.classification import evaluate_classifier
from outcrop.classification.evaluation.results import HeldOut, Progress
from outcrop.classification.evaluation.trials import DEFAULT_FOLDS, Plan, check_folds, make_plan
from outcrop.classification.learning.arrays import Features
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.folds import groups_per_class, linked
from outcrop.classification.learning.storage import dump_model
from outcrop.classification.learning.suggestions import Suggestion, probably_wrong
from outcrop.classification.learning.training import parse_classifier, train
from outcrop.classification.preparation import MAX_EXAMPLES, evaluation_message, examples_of, with_class_names
from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.features import Features as Embedder
from outcrop.features import WeightsChanged, scale_vectors
from outcrop.internal.v1.training_pb2 import StoredExample, TrainRequest, VersionRecord
from outcrop.serving.streaming import Checkpoint
from outcrop.store.blobs import Blobs
from outcrop.store.classifiers import write_version
from outcrop.v1 import classification_pb2
from outcrop.v1.resources_pb2 import Embedding, Space
from outcrop.vectors import merged

MAX_SUGGESTIONS, MAX_MISTAKES_PER_CELL = 1000, 100


def check_training(settings: classification_pb2.TrainingSettings, stored: Sequence[StoredExample]) -> None:
    parse_classifier(settings.type)
    check_folds(settings.folds)
    if len(stored) > MAX_EXAMPLES:
        raise InvalidArgument(f"{len(stored):,} figures have labels; the limit is {MAX_EXAMPLES:,}. Give a filter.")
    examples_of([example.labels for example in stored], [example.id for example in stored], settings.structure)


def train_version(
    request: TrainRequest, blobs: Blobs, embedder: Embedder, report: Callable[[float, str], None], check: Checkpoint
) -> None:
    """The evaluation holds figures out; the stored model is then trained on them all."""
    record = VersionRecord(classifier=request.classifier)
    version, settings = record.classifier, record.classifier.settings
    report(0, "Reading vectors")
    stored, features = read_vectors(blobs, request.examples, version.spaces)
    if not stored:
        raise FailedPrecondition(f"No labelled figure has vectors in {settings.space}. Wait for indexing to finish.")
    if lacking := len(request.examples) - len(stored):
        version.notes.append(f"{lacking:,} labelled figures have no vectors in {settings.space}, and are left out.")
    examples = _examples(stored, features, settings, blobs)
    if "auto" in parse_classifier(settings.type):
        with contextlib.suppress(WeightsChanged):  # the stored vectors are still good, and can do without names
            examples = with_class_names(examples, version.spaces, embedder)
    version.notes.extend(examples.notes)

    if plan := _plan(examples, stored, version):
        steps, done = len(plan.rounds[0]) + 1, iter(range(1, len(plan.rounds[0]) + 1))
        report(0.05, "Evaluating")
        progress = Progress(lambda: report(0.05 + 0.95 * next(done) / steps, "Evaluating"), check)
        result = evaluate_classifier(lambda _: features, examples, plan, settings.type, progress)
        version.evaluation.CopyFrom(evaluation_message(settings.space, settings.type, result, examples, plan))
        if held_out := result.held_out:
            for found in probably_wrong(held_out.predictions, examples.targets[held_out.rows], MAX_SUGGESTIONS):
                record.probably_wrong.append(suggestion_message(found, stored[held_out.rows[found.row]]))
            record.mistakes.extend(_mistakes(held_out, stored))
        report(0.05 + 0.95 * (steps - 1) / steps, "Training")
    model = train(features, examples, settings.type, seed=settings.seed, checkpoint=check)
    version.description, version.examples = model.description, len(stored)
    version.classes.extend(model.classes)
    version.create_time.GetCurrentTime()
    check()
    write_version(blobs, request.collection_uid, record, dump_model(model))


def read_vectors(
    blobs: Blobs, examples: Sequence[StoredExample], spaces: Sequence[Space]
) -> tuple[list[StoredExample], Features]:
    """The figures that have vectors in every space, and those vectors."""

    def read(example: StoredExample) -> list[Embedding]:
        with contextlib.suppress(FileNotFoundError):  # its document was deleted a moment ago
            return [Embedding.FromString(blobs.read_span(span)) for span in example.embeddings]
        return []

    kept, rows = [], []
    for example, embeddings in zip(examples, blobs.map(read, examples), strict=True):
        if sum(bool(embedding.values) for embedding in embeddings) == len(spaces):
            kept.append(example)
            rows.append([scale_vectors(embedding) for embedding in embeddings])
    return kept, {space.name: np.array([row[index] for row in rows]) for index, space in enumerate(spaces)}


def suggestion_message(found: Suggestion, example: StoredExample) -> classification_pb2.Suggestion:
    return classification_pb2.Suggestion(
        figure={"id": example.id, "labels": example.labels},
        prediction={"label": found.label, "confidence": found.confidence},
        reason=found.reason,
    )


def _mistakes(held_out: HeldOut, stored: list[StoredExample]) -> Iterator[classification_pb2.Mistake]:
    """What the confusion matrix counts off its diagonal, the most confident first."""
    predictions, kept = held_out.predictions, Counter[tuple[int, int]]()
    rows, columns = np.nonzero(predictions.chosen & ~held_out.truth)
    order = np.argsort(-predictions.probabilities[rows, columns], kind="stable")
    for row, taken in zip(rows[order], columns[order], strict=True):
        for missed in np.flatnonzero(held_out.truth[row] & ~predictions.chosen[row]):
            kept[int(missed), taken] += 1
            if kept[int(missed), taken] <= MAX_MISTAKES_PER_CELL:
                yield classification_pb2.Mistake(
                    figure={"id": stored[held_out.rows[row]].id},
                    label=predictions.classes[missed],
                    prediction={
                        "label": predictions.classes[taken],
                        "confidence": predictions.probabilities[row, taken],
                    },
                )


def _examples(
    stored: list[StoredExample], features: Features, settings: classification_pb2.TrainingSettings, blobs: Blobs
) -> Examples:
    """Figures of one document are grouped too, unless that leaves too few groups to score by."""
    vectors = next(iter(features.values()))
    copies = exact_copies(vectors)
    groups = linked(len(stored), [example.group for example in stored], copies)
    groups = with_near_copies(
        merged(vectors), groups, lambda rows: list(blobs.read_spans(stored[r].thumbnail for r in rows))
    )
    labels, names = [example.labels for example in stored], [f"figure {example.id}" for example in stored]
    examples = examples_of(labels, names, settings.structure, groups, copies)
    by_document = linked(len(stored), groups.tolist(), [example.folder for example in stored])
    before, after = (groups_per_class(examples.targets, own) for own in (groups, by_document))
    if (after >= np.minimum(before, 2)).all() and len(set(by_document)) >= min(len(set(groups)), DEFAULT_FOLDS):
        return replace(examples, groups=by_document)
    note = "Too few documents hold the labels to score on unseen documents, so new ones may do worse than this."
    return replace(examples, notes=(*examples.notes, note))


def _plan(examples: Examples, stored: list[StoredExample], version: classification_pb2.Classifier) -> Plan | None:
    """Labels that cannot be scored can still be learned."""
    split = [example.split for example in stored]
    for words in [split, []] if all(split) else [[]]:
        try:
            plan = make_plan(examples, words, version.settings.folds, seed=version.settings.seed)
        except InvalidArgument as error:
            version.notes.append(f"{'The split is not used' if words else 'There is no evaluation'}. {error}")
        else:
            version.notes.extend(plan.notes)
            return plan
    return None

"""What training and evaluation share: from labelled images to examples, and from results to messages."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace

from outcrop.classification.evaluation.metrics import confusion
from outcrop.classification.evaluation.results import Result
from outcrop.classification.evaluation.trials import Plan
from outcrop.classification.learning.arrays import Indices
from outcrop.classification.learning.examples import Examples, make_examples, name_prompts
from outcrop.features import Features
from outcrop.v1.evaluation_pb2 import ClassStructure, Evaluation, Score
from outcrop.v1.resources_pb2 import Space

MAX_EXAMPLES = 200_000


def examples_of(
    labels: Sequence[Collection[str]],
    names: Sequence[str],
    structure: ClassStructure,
    groups: Indices | None = None,
    copies: Sequence[Hashable] = (),
) -> Examples:
    """Images that share a key in `copies` are one image, which has the labels of them all."""
    if copies:
        joined: dict[Hashable, set[str]] = defaultdict(set)
        for key, own in zip(copies, labels, strict=True):
            joined[key].update(own)
        labels = [joined[key] for key in copies]
    several = structure.several_labels if structure.HasField("several_labels") else None
    return make_examples(labels, groups, names=names, taxonomy=structure.parents, several_labels=several)


def with_class_names(examples: Examples, spaces: Iterable[Space], features: Features) -> Examples:
    prompts = name_prompts(examples.classes)
    vectors = {space.name: features.of_texts(prompts, space, cache=True) for space in spaces if space.has_text}
    return replace(examples, name_vectors=vectors)


def evaluation_message(space: str, classifier: str, result: Result, examples: Examples, plan: Plan) -> Evaluation:
    spread, held_out = result.spread, result.held_out
    message = Evaluation(
        space=space,
        classifier=classifier,
        hierarchical=bool(examples.taxonomy),
        method=plan.description,
        scores=[Score(name=name, value=value, spread=spread.get(name)) for name, value in result.scores.items()],
        description=result.descriptions[0],
    )
    matrix = confusion(held_out.truth, held_out.predictions.chosen).tolist() if held_out else None
    for index, (label, count) in enumerate(zip(examples.classes, examples.targets.sum(axis=0).tolist(), strict=True)):
        scores = [Score(name=name, value=values[index]) for name, values in result.class_scores.items()]
        message.classes.add(label=label, examples=count, scores=scores, confusion=matrix[index] if matrix else ())
    return message

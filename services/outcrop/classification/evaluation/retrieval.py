"""Scores search by example. A result is relevant if it shares a label with the query."""

from collections.abc import Sequence

import numpy as np

from outcrop.classification.evaluation.classification import train_for
from outcrop.classification.evaluation.results import FeatureSource, Progress, Ranking, Result, by_name
from outcrop.classification.evaluation.trials import Plan
from outcrop.classification.learning.arrays import Bools, Features, Indices, Reals, in_batches
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.kernels import squared_distances
from outcrop.errors import InvalidArgument
from outcrop.vectors import Floats, merged

DEFAULT_DEPTHS = (1, 5, 10, 20)
MAX_QUERIES = 5000
"""In a round. Each ranks every image, so beyond this a random sample asks."""
_SHOWN = 10


def evaluate_retrieval(
    source: FeatureSource,
    examples: Examples,
    plan: Plan,
    classifier: str = "",
    progress: Progress | None = None,
    *,
    depths: Sequence[int] = DEFAULT_DEPTHS,
) -> Result:
    """Each test image asks for its nearest among all images outside its group, by the vector that search
    uses. Of several spaces, the one that does best on the training rows is searched.

    With a `classifier`, retrieval is Mediatoil's: the images of the query's predicted class come first. A training
    image counts under its label, and any other under its predicted class.
    """
    progress = progress or Progress()
    names = [*(f"precision_at_{depth}" for depth in depths), "mean_average_precision"]
    main = names.index("precision_at_10") if 10 in depths else 0
    tables, parts, descriptions, first_round = [], [], [], []
    for trials in plan.rounds:
        for trial in trials:
            features = source(trial.training)
            space = _best_space(features, examples, trial.training)
            classes = None
            if classifier:
                model = train_for(trial, features, examples, classifier, progress)
                classes = model.predict(features).chosen
                classes[trial.training] = examples.targets[trial.training]
            descriptions.append(f"{space}, after {model.description}" if classifier else space)
            asking = _sample(len(trial.test), MAX_QUERIES // len(trials))
            table, found = _rank(merged(features[space]), examples, trial.test[asking], depths, classes)
            part_of = trial.parts[asking]
            parts += [
                dict(zip(names, table[part_of == p].mean(axis=0).tolist(), strict=True)) for p in np.unique(part_of)
            ]
            tables.append(table)
            if trials is plan.rounds[0]:
                first_round.append((trial.test[asking], found, table))
            progress.checkpoint()
            progress.trial_done()
    rows, found, table = (np.concatenate(column) for column in zip(*first_round, strict=True))
    per_class = examples.targets[rows].T @ table / np.maximum(examples.targets[rows].sum(axis=0), 1)[:, None]
    return Result(
        scores=dict(zip(names, np.concatenate(tables).mean(axis=0).tolist(), strict=True)),
        part_scores=by_name(parts),
        main_score=names[main],
        class_scores=dict(zip(names, per_class.T, strict=True)),
        descriptions=tuple(descriptions),
        ranking=Ranking(rows, found, table[:, main]),
    )


def check_depths(depths: Sequence[int]) -> tuple[int, ...]:
    if any(not 1 <= depth <= 1000 for depth in depths):
        raise InvalidArgument(f"Precision is asked for at {list(depths)}; each depth must be from 1 to 1,000.")
    return tuple(sorted({*(depths or DEFAULT_DEPTHS), 10}))


def _rank(
    vectors: Floats, examples: Examples, queries: Indices, depths: Sequence[int], classes: Bools | None = None
) -> tuple[Reals, Indices]:
    """For each query: its precision at each depth and its average precision; and its first results."""
    tables, found = [], []
    for batch in in_batches(len(queries), 256):
        asking = queries[batch]
        distances = squared_distances(vectors[asking], vectors).astype(float)
        if classes is not None:
            distances += (distances.max() + 1) * ~_overlap(classes[asking], classes)
        related = examples.groups[asking, None] == examples.groups
        # Ties go by a fixed shuffle: in file order, which is class order, equal vectors would favour the first class.
        shuffle = np.random.default_rng(0).permutation(len(vectors))
        order = shuffle[np.where(related, np.inf, distances)[:, shuffle].argsort(axis=1)]
        relevant = np.take_along_axis(_overlap(examples.targets[asking], examples.targets) & ~related, order, axis=1)
        hits, available = relevant.cumsum(axis=1), (~related).sum(axis=1)
        precision = [hits[:, min(depth, len(vectors)) - 1] / np.clip(available, 1, depth) for depth in depths]
        average = (hits * relevant) @ (1 / np.arange(1, len(vectors) + 1)) / np.maximum(hits[:, -1], 1)
        tables.append(np.column_stack([*precision, average]))
        found.append(np.where(np.arange(len(vectors))[:_SHOWN] < available[:, None], order[:, :_SHOWN], -1))
    return np.concatenate(tables), np.concatenate(found)


def _best_space(features: Features, examples: Examples, rows: Indices) -> str:
    def precision(space: str) -> float:
        vectors = merged(features[space])[rows]
        return float(_rank(vectors, examples.subset(rows), _sample(len(rows), 1000), [10])[0][:, 0].mean())

    return max(features, key=precision) if len(features) > 1 else next(iter(features))


def _overlap(left: Bools, right: Bools) -> Bools:
    return left.astype(np.float32) @ right.T.astype(np.float32) > 0


def _sample(count: int, most: int) -> Indices:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])

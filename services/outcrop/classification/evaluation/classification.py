"""Scores a classifier on images that neither it nor anything that it chose has seen."""

import numpy as np

from outcrop.classification.evaluation.metrics import calibration_error, class_scores, one_truth, overall_scores
from outcrop.classification.evaluation.results import FeatureSource, HeldOut, Progress, Result, by_name
from outcrop.classification.evaluation.trials import Plan, Trial
from outcrop.classification.learning.arrays import Features, rows_of
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.model import Model, Predictions
from outcrop.classification.learning.training import train


def evaluate_classifier(
    source: FeatureSource, examples: Examples, plan: Plan, classifier: str = "auto", progress: Progress | None = None
) -> Result:
    """An image found unknown is scored by its likeliest class; `unknown_rate` says how many there were."""
    progress = progress or Progress()
    rounds, parts, descriptions = [], [], []
    for trials in plan.rounds:
        predicted = []
        for trial in trials:
            features = source(trial.training)
            model = train_for(trial, features, examples, classifier, progress)
            predicted.append(model.predict(rows_of(features, trial.test)))
            descriptions.append(model.description)
            own = _held_out(examples, (trial,), predicted[-1:])
            for part in np.unique(trial.parts):
                parts.append(
                    overall_scores(own.truth[trial.parts == part], own.predictions.chosen[trial.parts == part])
                )
            progress.trial_done()
        rounds.append(_held_out(examples, trials, predicted))
    scores = by_name([_scores(held_out) for held_out in rounds])
    per_class = [class_scores(held_out.truth, held_out.predictions.chosen) for held_out in rounds]
    return Result(
        scores={name: float(np.mean(values)) for name, values in scores.items()},
        part_scores=by_name(parts),
        main_score="macro_f1",
        class_scores={name: np.mean([table[name] for table in per_class], axis=0) for name in per_class[0]},
        descriptions=tuple(descriptions),
        held_out=rounds[0],
    )


def train_for(trial: Trial, features: Features, examples: Examples, classifier: str, progress: Progress) -> Model:
    own = rows_of(features, trial.training), examples.subset(trial.training)
    return train(*own, classifier, seed=trial.seed, checkpoint=progress.checkpoint)


def _held_out(examples: Examples, trials: tuple[Trial, ...], predicted: list[Predictions]) -> HeldOut:
    rows = np.concatenate([trial.test for trial in trials])
    fields = ("probabilities", "best", "chosen", "novelty")
    joined = Predictions(examples.classes, *(np.concatenate([getattr(p, name) for p in predicted]) for name in fields))
    truth = examples.targets[rows]
    return HeldOut(rows, one_truth(truth, joined.chosen) if examples.exclusive else truth, joined)


def _scores(held_out: HeldOut) -> dict[str, float]:
    predictions = held_out.predictions
    right = held_out.truth[np.arange(len(held_out.rows)), predictions.best]
    return overall_scores(held_out.truth, predictions.chosen) | {
        "calibration_error": calibration_error(predictions.confidence, right),
        "unknown_rate": float(predictions.unknown.mean()),
    }

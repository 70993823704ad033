"""An evaluation as one HTML file that needs nothing else. The template escapes all text."""

import base64
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

import jinja2
import numpy as np

from outcrop.classification.evaluation.metrics import confusion
from outcrop.classification.evaluation.results import HeldOut, Ranking, Result
from outcrop.classification.evaluation.significance import LEVEL, Comparison
from outcrop.classification.evaluation.trials import Plan
from outcrop.classification.learning.arrays import Bools, Indices, Reals
from outcrop.classification.learning.examples import Examples
from outcrop.classification.learning.suggestions import probably_wrong

_PER_ROW, _MOST_PICTURES, _MOST_MATRIX_CLASSES = 6, 2400, 100


@dataclass(frozen=True)
class _Picture:
    row: int
    caption: str
    wrong: bool = False


@dataclass(frozen=True)
class _Strip:
    title: str
    pictures: list[_Picture]


def render_report(
    title: str,
    results: Mapping[str, Result],
    comparison: Comparison | None,
    examples: Examples,
    plan: Plan,
    notes: Sequence[str],
    names: Sequence[str],
    thumbnails: Callable[[list[int]], Sequence[bytes]],
) -> str:
    """Scores of every configuration, and pictures for the best. `thumbnails` gives a JPEG for each row."""
    best_name, best = max(results.items(), key=lambda item: item[1].scores[item[1].main_score])
    per_row = int(np.clip(_MOST_PICTURES // (3 * len(examples.classes)), 1, _PER_ROW))
    strips, suspects, matrix = [], [], None
    if held_out := best.held_out:
        strips = [_mistakes(held_out, examples, index, per_row) for index in range(len(examples.classes))]
        suspects = [
            _Picture(row := int(held_out.rows[s.row]), f"{_labels(examples, row)} → {s.label} {s.confidence:.0%}")
            for s in probably_wrong(held_out.predictions, examples.targets[held_out.rows], 12)
        ]
        if len(examples.classes) <= _MOST_MATRIX_CLASSES:
            matrix = confusion(held_out.truth, held_out.predictions.chosen)
    elif best.ranking:
        strips = [_searches(best.ranking, examples, index, per_row) for index in range(len(examples.classes))]
    shown = sorted({p.row for own in [*strips, [_Strip("", suspects)]] for strip in own for p in strip.pictures})
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"percent": lambda value: f"{100 * value:.1f}", "heading": _heading}
    return environment.from_string(template).render(
        title=title,
        results=results,
        comparison=comparison,
        level=LEVEL,
        best_name=best_name,
        best=best,
        trained=Counter(best.descriptions).most_common(),
        classes=examples.classes,
        counts=examples.targets.sum(axis=0).tolist(),
        plan=plan,
        notes=notes,
        names=names,
        matrix=None if matrix is None else matrix.tolist(),
        strips=strips,
        suspects=suspects,
        pictures={row: base64.b64encode(jpeg).decode() for row, jpeg in zip(shown, thumbnails(shown), strict=True)},
    )


def _mistakes(held_out: HeldOut, examples: Examples, index: int, most: int) -> list[_Strip]:
    predictions = held_out.predictions
    truth, chosen, likely = held_out.truth[:, index], predictions.chosen[:, index], predictions.probabilities[:, index]

    def strip(title: str, which: Bools, order: Reals, caption: Callable[[int], str]) -> _Strip:
        places = _varied(np.flatnonzero(which)[np.argsort(order[which])], examples.groups[held_out.rows])[:most]
        return _Strip(f"{title} ({which.sum():,})", [_Picture(int(held_out.rows[p]), caption(p)) for p in places])

    def taken_for(place: int) -> str:
        return f"taken for {examples.classes[predictions.best[place]]} {predictions.confidence[place]:.0%}"

    return [
        strip("Examples, rightly classified", truth & chosen, -likely, lambda p: f"{likely[p]:.0%}"),
        strip("False positives", chosen & ~truth, -likely, lambda p: f"is {_labels(examples, held_out.rows[p])}"),
        strip("False negatives", truth & ~chosen, likely, taken_for),
    ]


def _searches(ranking: Ranking, examples: Examples, index: int, most: int) -> list[_Strip]:
    own = np.flatnonzero(examples.targets[ranking.rows, index])
    own = own[np.argsort(ranking.precision[own], kind="stable")]
    strips = []
    for title, place in (("A typical query", len(own) // 2), ("The worst query", 0))[: len(own)]:
        query, found = int(ranking.rows[own[place]]), ranking.found[own[place], :most]
        results = [
            _Picture(row, _labels(examples, row), wrong=not (examples.targets[row] & examples.targets[query]).any())
            for row in found[found >= 0].tolist()
        ]
        strips.append(_Strip(f"{title}, and its first results", [_Picture(query, "query"), *results]))
    return strips


def _varied(places: Indices, groups: Indices) -> list[int]:
    """The first of each group, then the rest, so that a row is not six views of one sample."""
    first = np.isin(np.arange(len(places)), np.unique(groups[places], return_index=True)[1])
    return [*places[first].tolist(), *places[~first].tolist()]


def _labels(examples: Examples, row: int) -> str:
    return ", ".join(examples.labels(row))


def _heading(score: str) -> str:
    words = score.replace("mean_average_precision", "mAP").replace("_", " ").replace("f1", "F1")
    return words if words == "mAP" else words[0].upper() + words[1:]

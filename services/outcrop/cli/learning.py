"""What `outcrop train` and `outcrop evaluate` share: their options, the taxonomy file, and scores as text."""

import argparse
import itertools
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outcrop.cli.collections import read_text
from outcrop.cli.common import Options, complain
from outcrop.errors import InvalidArgument

if TYPE_CHECKING:
    from outcrop.client.evaluation import Evaluation

TYPES = "auto, linear, logistic, svm-linear, svm-quadratic, svm-intersection, rusboost or knn"
_SHOWN = ("accuracy", "macro_f1", "weighted_f1", "macro_precision", "macro_recall")


def add_learning_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--taxonomy", type=Path, metavar="FILE", help="classify level by level; each line is like `people > protest`"
    )
    parser.add_argument(
        "--several-labels",
        action=argparse.BooleanOptionalAction,
        help="give an image every label that fits; default: if one example in twenty has several",
    )
    parser.add_argument("--folds", type=whole, default=0, metavar="N", help="default: the given split, or else 5")
    parser.add_argument("--seed", type=whole, default=0, metavar="N", help="default: 0")


def learning_options(options: Options) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("several_labels", "folds", "seed")}
    return given | {"taxonomy": options.taxonomy and read_taxonomy(options.taxonomy)}


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 0 to {2**31 - 1}")
    return int(text)


def read_taxonomy(path: Path) -> dict[str, str]:
    """Each label's parent, from lines such as `rock > sedimentary > shale`."""
    parents: dict[str, str] = {}
    for number, line in enumerate(unicodedata.normalize("NFC", read_text(path)).splitlines(), 1):
        labels = [label.strip() for label in line.split(">")]
        if labels == [""] or labels[0].startswith("#"):
            continue
        if not all(labels):
            raise InvalidArgument(f"{path}, line {number}: a label is missing beside a `>`.")
        parents.setdefault(labels[0], "")
        for parent, child in itertools.pairwise(labels):
            if parents.get(child, "") not in ("", parent):
                raise InvalidArgument(
                    f"{path}, line {number}: {child!r} is under both {parents[child]!r} and {parent!r}."
                )
            parents[child] = parent
    if not any(parents.values()):
        raise InvalidArgument(f"{path} puts no label under another. Write lines such as `people > protest`.")
    return parents


def score_cells(evaluation: "Evaluation | None") -> dict[str, object]:
    """In per cent, with the spread over the folds."""
    if not evaluation:
        return {}
    names = _SHOWN if "accuracy" in evaluation.scores else evaluation.scores
    return {
        heading(name): f"{100 * evaluation.scores[name]:.1f} ± {100 * evaluation.spread[name]:.1f}" for name in names
    }


def print_classes(evaluation: "Evaluation") -> None:
    from outcrop.cli.output import print_table

    print()
    print_table(
        [
            {"class": label} | {heading(n): v if n == "examples" else f"{100 * v:.1f}" for n, v in scores.items()}
            for label, scores in evaluation.classes.items()
        ]
    )


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        complain(f"Note: {note}")


def heading(score: str) -> str:
    short = score.replace("mean_average_precision", "mAP").replace("precision_at_", "P@")
    return short.replace("_", " ").replace("f1", "F1")

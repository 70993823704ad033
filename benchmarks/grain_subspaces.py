"""`python benchmarks/grain_subspaces.py FOLDER [SPACE]`: precision at 10 of the six subspaces, by magnification.

FOLDER is laid out as for `outcrop evaluate`, and its file names give the magnification, as in `sample_10X.jpg`.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from outcrop.classification.evaluation.retrieval import evaluate_retrieval
from outcrop.classification.evaluation.trials import make_plan
from outcrop.classification.learning.examples import make_examples
from outcrop.classification.learning.folds import linked
from outcrop.descriptors.grains.features import describe
from outcrop.descriptors.methods import encode, fit
from outcrop.descriptors.version import Sample, Training
from outcrop.fitted_spaces import SUBSPACES, Grains, parse_fitted_space
from outcrop.images.decode import decode
from outcrop.tables.dataset import Example, read_dataset


def precision(space: Grains, rows: list[tuple[Example, Sample]]) -> float:
    def features(training: np.ndarray) -> dict[str, np.ndarray]:
        version = fit(space, Training([rows[row][1] for row in training]))
        return {"grains": np.array([[encode(sample, version).vector] for _, sample in rows])}

    groups = linked(len(rows), [example.group for example, _ in rows])
    examples = make_examples([[example.label] for example, _ in rows], groups)
    return evaluate_retrieval(features, examples, make_plan(examples)).scores["precision_at_10"]


def magnification(example: Example) -> float:
    found = re.search(r"(\d+(?:\.\d+)?)X", example.path.name)
    return float(found[1]) if found else 1


def main(folder: str, text: str = "grains") -> None:
    space = parse_fitted_space(text)
    assert isinstance(space, Grains)
    rows = [(example, Sample(describe(decode(example.path).pixels, space))) for example in read_dataset(Path(folder))]
    powers = sorted({magnification(example) for example, _ in rows})
    sets = {f"{power:g}X": [row for row in rows if magnification(row[0]) == power] for power in powers}
    sets["all, in pixels"] = rows
    sets["all, with scales"] = [(example, Sample(sample.raw, 1 / magnification(example))) for example, sample in rows]
    print(f"| Images | {' | '.join(SUBSPACES)} |")
    for name, own in sets.items():
        scores = (f"{precision(replace(space, subspace=subspace), own):.2f}" for subspace in SUBSPACES)
        print(f"| {name} ({len(own)}) | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

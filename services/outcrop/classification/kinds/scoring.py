"""Adds up the evidence for each kind, in log-odds: what the picture looks like, and what its words say."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from outcrop.classification.kinds.taxonomy import Leaf
from outcrop.v1.resources_pb2 import Figure, Prediction
from outcrop.vectors import Floats, unit
from outcrop.words import words

Embed = Callable[[Sequence[str]], Floats]

_LOGIT_SCALE = 100  # CLIP's own
_CAPTION_WEIGHT = 6.0
"""For a name at the start of a caption, which says what the figure is. Later words mostly say what is on it."""
_HALF_WEIGHT_WORDS = 12
_COMMON_WEIGHT = 1.5
_MARK_WEIGHT, _MOST_MARKS = 1.0, 3
_TEMPLATES = ("{}", "a photo of {}.", "a figure showing {}.")


class KindScorer:
    def __init__(self, leaves: Sequence[Leaf], embed: Embed) -> None:
        self._leaves = leaves
        self._looks = embed([look for leaf in leaves for look in leaf.looks])
        self._first_looks = np.cumsum([0, *(len(leaf.looks) for leaf in leaves[:-1])])
        self._kinds = list(dict.fromkeys(leaf.kind for leaf in leaves))
        self._members = np.array([[leaf.kind == kind for leaf in leaves] for kind in self._kinds])
        self._called = _Phrases([leaf.called for leaf in leaves])
        self._marks = _Phrases([leaf.marks for leaf in leaves])

    def classify(self, scales: Floats, caption: str, text: str) -> Figure:
        """A figure with only its kind, subkind and confidence set."""
        kinds, leaves = self._scores(scales, caption, text)
        best = int(kinds.argmax())
        leaf = self._leaves[int(np.where(self._members[best], leaves, -np.inf).argmax())]
        return Figure(kind=leaf.kind, subkind=leaf.subkind, kind_confidence=float(_softmax(kinds)[best]))

    def rank(self, scales: Floats, caption: str) -> list[Prediction]:
        return _ranked(self._kinds, self._scores(scales, caption, "")[0])

    def _scores(self, scales: Floats, caption: str, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Of each kind, and of each leaf. A kind's best leaf speaks for it, so having many is no advantage."""
        # The coarsest scale: a kind is a matter of the whole layout.
        # The best description counts. A mean of several would lie nearer to every picture, and so win too often.
        looks = _LOGIT_SCALE * np.maximum.reduceat(self._looks @ unit(scales[0]), self._first_looks)
        called, marks = np.zeros((2, len(self._leaves)))
        for leaf, position, _ in self._called.find(words(caption)):
            called[leaf] = max(called[leaf], _CAPTION_WEIGHT / (1 + position / _HALF_WEIGHT_WORDS))
        for leaf, _ in {(leaf, phrase) for leaf, _, phrase in self._marks.find(words(text))}:
            marks[leaf] += 1
        kinds = np.where(self._members, looks, -np.inf).max(axis=1) + (self._members * called).max(axis=1)
        common = [leaf.common is True or (leaf.common == "uncaptioned" and not caption) for leaf in self._leaves]
        kinds += _COMMON_WEIGHT * (self._members & common).any(axis=1)
        return kinds + _MARK_WEIGHT * np.minimum(self._members @ marks, _MOST_MARKS), looks + called + marks


def rank_labels(labels: Sequence[str], embed: Embed, scales: Floats) -> list[Prediction]:
    """Classes that are known only by their names."""
    names = [label.replace("_", " ") for label in labels]
    vectors = unit(sum((embed([template.format(name) for name in names]) for template in _TEMPLATES), np.zeros(1)))
    return _ranked(labels, _LOGIT_SCALE * vectors @ unit(scales[0]))


class _Phrases:
    def __init__(self, by_leaf: Sequence[Sequence[str]]) -> None:
        self._leaves = defaultdict(list)
        for leaf, phrases in enumerate(by_leaf):
            for phrase in phrases:
                self._leaves[tuple(words(phrase))].append(leaf)
        self._lengths = sorted({len(phrase) for phrase in self._leaves} - {0}, reverse=True)

    def find(self, text: list[str]) -> list[tuple[int, int, tuple[str, ...]]]:
        """Leaf, position and phrase. The longest wins, so that a "thin section" is not also a "section"."""
        found, position = [], 0
        while position < len(text):
            candidates = (tuple(text[position : position + length]) for length in self._lengths)
            phrase = next((candidate for candidate in candidates if candidate in self._leaves), ())
            found += [(leaf, position, phrase) for leaf in self._leaves[phrase]] if phrase else []
            position += len(phrase) or 1
        return found


def _ranked(labels: Sequence[str], scores: np.ndarray) -> list[Prediction]:
    shares = _softmax(scores)
    return [Prediction(label=labels[i], confidence=float(shares[i])) for i in np.argsort(-shares, kind="stable")]


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()

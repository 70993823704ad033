"""Scores from the index: of one probe, or fused from several and from the query's words."""

import numpy as np

from outcrop.search.index.contract import WORDS, Index, Selection
from outcrop.search.lexical import query_words
from outcrop.search.probes import Probe

Scores = dict[int, float]

_POOL = 100  # candidates that each part of a fused query puts forward, at least
# BM25 and CLIP's cosine are both roughly log-odds. A cosine of 0.015 is worth one of BM25's; in a small archive,
# where no word is rare, the best textual match still gains 0.06.
_WORD_WEIGHT, _LEAST_BEST_WORDS = 0.015, 0.06


class Ranking:
    def __init__(self, index: Index, uid: str, selection: Selection) -> None:
        self._index = index
        self._uid = uid
        self._selection = selection

    def fused(self, probes: list[Probe], text: str, limit: int) -> Scores:
        """Every part scores every part's candidates, so that none is missed for being absent from one list."""
        pool = max(limit, _POOL)
        words = query_words(text)
        by_words = self._index.nearest(self._uid, WORDS, words, self._selection, pool) if words else {}
        by_space = [self.nearest(probe, pool) for probe in probes]
        candidates = set(by_words).union(*by_space)
        for probe, scores in zip(probes, by_space, strict=True):
            if missing := candidates - scores.keys():
                scores.update(self.nearest(probe, len(missing), Selection(only=missing)))
        if len(by_words) == pool and (missing := candidates - by_words.keys()):
            by_words.update(self._index.nearest(self._uid, WORDS, words, Selection(only=missing), len(missing)))

        fused = dict.fromkeys(candidates, 0.0)
        by_space = [scores for scores in by_space if scores]
        for scores in by_space:
            # Each space counts alike: its scores are given the mean and spread of the first's.
            values, first = np.array(list(scores.values())), np.array(list(by_space[0].values()))
            gain, least = first.std() / max(values.std(), 1e-9), values.min()
            for point in fused:
                fused[point] += (first.mean() + gain * (scores.get(point, least) - values.mean())) / len(by_space)
        weight = max(_WORD_WEIGHT, _LEAST_BEST_WORDS / max([1e-6, *by_words.values()]))
        return {point: score + weight * by_words.get(point, 0) for point, score in fused.items()}

    def nearest(self, probe: Probe, limit: int, selection: Selection | None = None) -> Scores:
        found = self._index.nearest(self._uid, probe.name, probe.vector, selection or self._selection, limit)
        return {point: 1 / (1 + abs(distance)) for point, distance in found.items()} if probe.euclidean else found

"""A figure's words and a query's words as sparse vectors, whose product the index turns into BM25."""

import re
import zlib
from collections import Counter
from pathlib import PureWindowsPath

from outcrop.search.index.contract import Sparse
from outcrop.v1.resources_pb2 import Figure
from outcrop.words import fold, words

_K, _B = 1.2, 0.5
_COMPOUND = re.compile(r"[^\W_]++(?:[-\u2010-\u2015\u2212/._][^\W_]++)+")
_MOST_PARTS = 6
_STOP_WORDS = frozenset(
    words(
        "a an and are as at by for from in is of on or showing that the to with o e de do da dos das em no na "
        "com um uma para por el la los las del y en con un una le les des du et avec dans sur "
        "der die und mit von im ein eine"
    )
)


def figure_words(figure: Figure, source: str) -> Sparse:
    """Each field is weighed and normalised apart, so that a map's thousand labels do not dilute its caption."""
    named = " ".join([figure.kind, figure.subkind, *figure.labels])
    file_name = PureWindowsPath(source).stem if not figure.HasField("page") else ""  # it reads either kind of slash
    counts: dict[int, float] = {}
    for text, weight, usual_length in (
        (figure.caption, 1, 40),
        (figure.text, 0.7, 80),
        (named, 1, 4),
        (file_name, 0.5, 4),
    ):
        tokens = _tokens(text)
        norm = 1 - _B + _B * min(len(tokens) / usual_length, 5)
        for token, count in Counter(tokens).items():
            counts[_number(token)] = counts.get(_number(token), 0) + weight * count / norm
    return {number: count * (_K + 1) / (count + _K) for number, count in sorted(counts.items())}


def query_words(text: str) -> Sparse:
    tokens = set(_tokens(text))
    return dict.fromkeys(sorted(map(_number, tokens - _STOP_WORDS or tokens)), 1.0)


def _tokens(text: str) -> list[str]:
    """The words, and the parts of a name such as 7-BR-12 run together, so that it matches as a whole."""
    tokens = words(text)
    for compound in _COMPOUND.findall(fold(text)):
        parts = re.split(r"[\W_]", compound)[:_MOST_PARTS]
        runs = ("".join(parts[start:stop]) for start in range(len(parts)) for stop in range(start + 2, len(parts) + 1))
        tokens += [word for run in runs for word in words(run)]
    return tokens


def _number(token: str) -> int:
    return zlib.crc32(token.encode())

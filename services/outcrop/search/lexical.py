"""A figure's words and a query's words as sparse vectors, whose product the index turns into BM25."""

import functools
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from outcrop.search.index.contract import Sparse
from outcrop.v1.resources_pb2 import Figure
from outcrop.words import fold, words

_K, _B = 1.2, 0.5
_COMPOUND = re.compile(r"[^\W_]++(?:[-\u2010-\u2015\u2212/._][^\W_]++)+")
_MOST_PARTS = 6
_STEM_LETTERS, _STEM_WEIGHT = 6, 0.5
# Where the languages of Western Europe spell the same Greek or Latin root differently.
_SPELLINGS = {"^es(?=[cpqt])": "s", "ph": "f", "c|qu?": "k", "h": "", "z": "s", "y|ei": "i", r"(.)\1": r"\1"}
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
    for text, weight, usual_length, stemmed in (
        (figure.caption, 1, 40, True),
        (figure.text, 0.7, 80, False),
        (named, 1, 4, True),
        (file_name, 0.5, 4, True),
    ):
        tokens = _tokens(text)
        norm = 1 - _B + _B * min(len(tokens) / usual_length, 5)
        for token, count in Counter([*tokens, *(_stems(tokens) if stemmed else ())]).items():
            counts[_number(token)] = counts.get(_number(token), 0) + weight * count / norm
    return {number: count * (_K + 1) / (count + _K) for number, count in sorted(counts.items())}


def query_words(text: str) -> Sparse:
    tokens = set(_tokens(text))
    tokens = tokens - _STOP_WORDS or tokens
    weights = dict.fromkeys(map(_number, _stems(tokens)), _STEM_WEIGHT) | dict.fromkeys(map(_number, tokens), 1.0)
    return dict(sorted(weights.items()))


def _tokens(text: str) -> list[str]:
    """The words, and the parts of a name such as 7-BR-12 run together, so that it matches as a whole."""
    tokens = words(text)
    for compound in _COMPOUND.findall(fold(text)):
        parts = re.split(r"[\W_]", compound)[:_MOST_PARTS]
        runs = ("".join(parts[start:stop]) for start in range(len(parts)) for stop in range(start + 2, len(parts) + 1))
        tokens += [word for run in runs for word in words(run)]
    return tokens


def _stems(tokens: Iterable[str]) -> list[str]:
    """Technical terms are what the text encoders know least, and what languages share: seismic, sísmica, sismique."""
    return [stem for token in tokens if token.isalpha() and (stem := _stem(token))]


@functools.lru_cache(1 << 16)
def _stem(word: str) -> str:
    for spelling, plain in _SPELLINGS.items():
        word = re.sub(spelling, plain, word)
    return f"{word[:_STEM_LETTERS]}~" if len(word) >= _STEM_LETTERS else ""


def _number(token: str) -> int:
    return zlib.crc32(token.encode())

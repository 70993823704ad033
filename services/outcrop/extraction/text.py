"""Words to vectors: English through CLIP's own encoder, and other languages through one that imitates it."""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from outcrop.extraction.models import Manifest, model_folder
from outcrop.extraction.network import Network
from outcrop.vectors import Floats, unit

_START, _END = 49406, 49407
_MULTILINGUAL_LENGTH = 128
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")  # as in the text that CLIP was trained on
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_a-zA-Z]+")  # codes such as 7-BR-12 are in no language
_PLAINLY_ENGLISH = re.compile(r"^an? [ -~]*$|\b(the|of|with|and|from|showing)\b", re.IGNORECASE)


class TextEncoder:
    """Runs a text at its own length, not padded to the context, and remembers recent ones."""

    def __init__(self, model: str, load: Callable[..., Network]) -> None:
        """`load` takes a model, a tower and perhaps a precision."""
        self._folder = model_folder(model)
        self._load = functools.partial(load, model)
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
        self._most = Manifest.read(self._folder).context_length - 2
        self._multilingual = (self._folder / "multilingual-fp32.onnx").is_file()
        self.embed = functools.lru_cache(maxsize=4096)(self._embed)

    def foreign_share(self, text: str) -> float:
        """0 for English, 1 for another language, and a half where it cannot be told.

        CLIP's vocabulary is English, so it cuts foreign words into more pieces than a multilingual one does. That
        works on a single word, where a language detector would not.
        """
        words = _WORD.findall(text)
        pieces = len(self._tokenizer.encode(" ".join(words)).ids)
        if not self._multilingual or pieces == len(words) or _PLAINLY_ENGLISH.search(text):
            return 0
        others = len(self._multilingual_tokens(" ".join(words))) - 2
        if pieces == others:
            return 0.5 if text.isascii() else 1
        return float(pieces > others)

    def _embed(self, text: str) -> Floats:
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES)
        share, parts = self.foreign_share(text), []
        if share < 1:
            parts.append(
                self._load("text")(_batch([_START, *list(self._tokenizer.encode(text).ids)[: self._most], _END]))
            )
        if share > 0:
            *tokens, end = self._multilingual_tokens(text)
            parts.append(
                self._load("multilingual", precision="fp32")(_batch([*tokens[: _MULTILINGUAL_LENGTH - 1], end]))
            )
        return unit(unit(np.concatenate(parts)).sum(axis=0))

    def _multilingual_tokens(self, text: str) -> list[int]:
        return list(self._multilingual_tokenizer.encode(text.lower() if text.isupper() else text).ids)

    @functools.cached_property
    def _multilingual_tokenizer(self) -> Any:
        return Tokenizer.from_file(str(self._folder / "multilingual-tokenizer.json")).compile()


def _batch(tokens: list[int]) -> np.ndarray:
    return np.array([tokens], np.int64)

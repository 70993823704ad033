"""Words to vectors."""

import functools
from collections.abc import Callable

import numpy as np
from tokenizers import Tokenizer

from outcrop.extraction.models import Manifest, model_folder
from outcrop.extraction.runtime import Network
from outcrop.vectors import Floats, unit

_START, _END = 49406, 49407
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")  # as in the text that CLIP was trained on


class TextEncoder:
    """Runs a text at its own length, not padded to the context, and remembers recent ones."""

    def __init__(self, model: str, load: Callable[[str, str], Network]) -> None:
        """`load` takes a model and a tower."""
        folder = model_folder(model)
        self._network = load(model, "text")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._most = Manifest.read(folder).context_length - 2
        self.embed = functools.lru_cache(maxsize=4096)(self._embed)

    def _embed(self, text: str) -> Floats:
        words = list(self._tokenizer.encode(text.translate(_PLAIN_QUOTES)).ids)[: self._most]
        return unit(self._network(np.array([[_START, *words, _END]], np.int64))[0])

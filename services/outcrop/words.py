"""Text as the words that search and kinds compare: without case, accents or plural endings."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile(r"[\u0300-\u036f\u00b4\u00a8\u00ad]")


def fold(text: str) -> str:
    # TeX writes an accent as a character of its own beside the letter, and decomposing that would leave a space.
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", _ACCENTS.sub("", text)).casefold()).replace("\u0131", "i")


def words(text: str) -> list[str]:
    return [singular(word) for word in _WORD.findall(fold(text))]


def singular(word: str) -> str:
    """Rough, and alike for English and the Romance languages: it need only treat query and text the same."""
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss"):
        return word
    for plural, ending in (("ies", "y"), ("oes", "ao"), ("sses", "ss")):
        if word.endswith(plural) and len(word) > len(plural) + 1:
            return word.removesuffix(plural) + ending
    return word[:-1]

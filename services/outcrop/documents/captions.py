"""Tell captions from other text, in English, Portuguese, Spanish, French and German."""

import re
import unicodedata

_FIGURE_WORDS = (
    r"fig(?:ure|ura|ur)?|abb(?:ildung)?|bild|tafel|plate|planche|prancha|estampa|l[aá]mina"
    r"|photo(?:graph|graphie|micrograph)?|foto(?:graf[ií]a|grafie|micrograf[ií]a)?|map|mapa|carte|karte"
    r"|chart|graph|graphique|gr[aá]fic[oa]|grafik|diagram|diagrama|diagramme?|exhibit|drawing|picture"
    r"|illustration|ilustra[cç][aã]o|ilustraci[oó]n|image[mn]?"
)
_TABLE_WORDS = r"tab(?:le|ela|la|leau|elle)?|[qc]uadro"
_PREFIX = r"(?:(?:supplementary|supplemental|supporting|extended\s+data|appendix|text)[\s-]+)?"
_DASH = r"\-\u2010-\u2015\u2212"
_NUMBER = rf"""
    (?-i:[A-Z]{{1,3}}[.{_DASH}]?|[A-Z]\ )?\d{{1,4}}(?!\d)
    (?:[.{_DASH}]\d{{1,3}}(?!\d)
       # Word processors leave spaces in "2. 3:", but in "2. 3 cores" the 3 belongs to the title.
       | \ ?[.{_DASH}]\ ?\d{{1,3}}(?=\s*(?::|[.{_DASH}]\s|$))
    )*
    (?:[a-z](?![^\W\d_]))?
    | (?-i:[IVX]{{1,6}}(?:[.{_DASH}]\d{{1,3}})*)\b
    | (?-i:[A-Z])(?=\s*[:.{_DASH}]\s)
"""


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"{_PREFIX}(?:{words})\.?\s*(?:(?:n[o°º]|nr|number)\.?\s*)?:?\s*(?:{_NUMBER})", re.I | re.X)


_FIGURE = _pattern(_FIGURE_WORDS)
_TABLE = _pattern(_TABLE_WORDS)
_LONG_WORD_STARTS = "supp|appen|exten|abbi|illu|ilus|foto|diag|draw|exhi|pran|plan[cs]|pict"
_OPENING = re.compile(rf"\W*(?:{_FIGURE_WORDS}|{_TABLE_WORDS}|{_LONG_WORD_STARTS})", re.I)
_SEPARATOR = re.compile(rf"\s*(?:$|[:.|{_DASH}])")
_SCALE = re.compile(r":\d+[,. ]?000")
_PANEL = re.compile(r"\s*\(\w[^()]{0,12}\)")


def parse_label(text: str) -> str:
    """Return the label that opens a figure's caption, such as "Figure 4-1", or "" if `text` is no caption.

    "Figure 3 shows the fault" is a sentence about a figure, not a caption.
    """
    return _leading(_FIGURE, text)


def is_table_caption(text: str) -> bool:
    """Tell whether `text` opens as the caption of a table does."""
    return bool(_leading(_TABLE, text))


def may_open_caption(start: str) -> bool:
    """Tell from the first few letters of a line whether it may be the caption of a figure or a table."""
    return bool(_OPENING.match(start))


def _leading(pattern: re.Pattern[str], text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text[:200].split())).replace("\ufb01", "fi")
    match = pattern.match(text)
    if match is None or text[0].islower():
        return ""
    rest = text[match.end() :]
    if _SCALE.match(rest):
        return ""
    if _SEPARATOR.match(rest):
        return match.group()
    if panel := _PANEL.match(rest):
        rest = rest[panel.end() :]
    first = rest.lstrip()[:1]
    # A title opens with a capital; a sentence goes on with a verb, a comma or a bracket.
    return "" if first.islower() or first in (",", ";", ")", "]", "&") else match.group()

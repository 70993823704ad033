"""Read the text in pictures."""

from outcrop.documents.ocr.gate import may_hold_text
from outcrop.documents.ocr.models import fetch_models
from outcrop.documents.ocr.reading import TextLine, add_text, read_text

__all__ = ["TextLine", "add_text", "fetch_models", "may_hold_text", "read_text"]

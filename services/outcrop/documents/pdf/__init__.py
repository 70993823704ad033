"""Find the figures in a PDF."""

from outcrop.documents.pdf.reader import read_pdf

__all__ = ["read_pdf"]

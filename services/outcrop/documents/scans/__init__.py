"""Find the figures on a scanned page."""

from outcrop.documents.scans.figures import figures_on_scan

__all__ = ["figures_on_scan"]

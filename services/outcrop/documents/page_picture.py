"""A job for the sandbox: a whole page as a picture. PDFium is imported there alone."""

from pathlib import Path

from outcrop.errors import Cause, UnreadableFile


def render_page(path: Path, number: int, long_side: int) -> tuple[bytes, str] | None:
    """Page `number`, from 1, as a file and its media type. None unless the document is a PDF."""
    import pypdfium2 as pdfium

    from outcrop.images.encode import encode

    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError:
        return None
    try:
        page = document[number - 1]
        return encode(page.render(scale=long_side / max(page.get_size()), rev_byteorder=True).to_numpy()[..., :3])
    except (pdfium.PdfiumError, ValueError):
        raise UnreadableFile(Cause.DAMAGED, f"page {number} cannot be drawn") from None
    finally:
        document.close()

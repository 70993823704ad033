"""What Outcrop refuses to read. Each limit lies well above what archives hold."""

from outcrop.errors import Cause, UnreadableFile

MAX_BYTES = 2 << 30
"""The size of one file."""
MAX_PAGES = 10_000
"""The pages of a PDF or a TIFF, or the slides of a presentation."""
MAX_PIXELS = 1_000_000_000
"""The pixels of one image, as stored."""
MAX_DECODED_PIXELS = 32_000_000
"""The pixels of one image in memory. A larger image is reduced while it is read, not refused."""
MAX_UNPACKED_BYTES = 4 << 30
"""All the parts of an Office file, unpacked."""
MAX_PARTS = 100_000
"""The parts of an Office file."""
MAX_XML_BYTES = 128 << 20
"""One XML part of an Office file, unpacked."""


def check(amount: int, limit: int, unit: str) -> None:
    """Refuse a file that has `amount` of something, if that is over `limit`."""
    if amount > limit:
        raise UnreadableFile(Cause.OVER_LIMIT, f"it has {amount:,} {unit}, and the limit is {limit:,}")

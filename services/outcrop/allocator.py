"""The C library's allocator, set up for processes through which pictures pass."""

_LARGEST_KEPT_BYTES = 31 << 20  # glibc adapts to blocks of up to 32 MiB


def keep_freed_blocks() -> None:
    """Has glibc reuse a picture's buffers, which it would return to the kernel and fault in again, page by page.

    It sets its thresholds by the largest block that was freed (see mallopt(3)). This one is never touched, so it costs
    nothing, with any allocator.
    """
    bytes(_LARGEST_KEPT_BYTES)

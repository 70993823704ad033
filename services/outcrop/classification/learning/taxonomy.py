"""A tree of labels, given as each label's parent. A label without one lies at the top."""

from collections.abc import Mapping

from outcrop.errors import InvalidArgument

Taxonomy = Mapping[str, str]
MAX_DEPTH = 32


def lineage(label: str, taxonomy: Taxonomy) -> tuple[str, ...]:
    """From the top down to `label`."""
    line = [label]
    while parent := taxonomy.get(line[0]):
        if parent in line:
            raise InvalidArgument(f"The taxonomy makes {parent!r} its own ancestor: {' > '.join([parent, *line])}.")
        if len(line) == MAX_DEPTH:
            raise InvalidArgument(f"The taxonomy puts {label!r} more than {MAX_DEPTH} levels deep.")
        line.insert(0, parent)
    return tuple(line)

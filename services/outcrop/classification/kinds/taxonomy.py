"""The taxonomy of kinds, as TOML. docs/kinds.md describes the format."""

import tomllib
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

from outcrop.errors import InvalidArgument

MAX_PROMPTS = 1000
_LISTS = ("looks", "called", "marks")


@dataclass(frozen=True)
class Leaf:
    """A kind, or a finer kind beneath one."""

    kind: str
    subkind: str
    looks: tuple[str, ...]
    """Descriptions of its pictures, for the text encoder."""
    called: tuple[str, ...]
    """What a caption calls it."""
    marks: tuple[str, ...]
    """Words that stand inside its pictures."""
    common: bool | str = False
    """True, or "uncaptioned" if it is common only among pictures without a caption."""


def default_taxonomy() -> str:
    return (resources.files(__package__) / "kinds.toml").read_text(encoding="utf-8")


def parse_taxonomy(text: str) -> list[Leaf]:
    try:
        tables = tomllib.loads(text or default_taxonomy())
    except tomllib.TOMLDecodeError as error:
        raise InvalidArgument(f"The taxonomy is not valid TOML: {error}") from error
    leaves = []
    for kind, table in tables.items():
        common = table.pop("common", False) if isinstance(table, dict) else False
        if common not in (True, False, "uncaptioned"):
            raise InvalidArgument(f'In the taxonomy, {kind}.common must be true, false or "uncaptioned".')
        leaves.append(replace(_leaf(kind, "", table), common=common))
        leaves += [_leaf(kind, name, inner) for name, inner in table.items() if name not in _LISTS]
    if len(tables) < 2:
        raise InvalidArgument("A taxonomy needs at least two kinds, each a table such as [map].")
    if (count := sum(len(leaf.looks) for leaf in leaves)) > MAX_PROMPTS:
        raise InvalidArgument(f"The taxonomy has {count:,} descriptions; the limit is {MAX_PROMPTS:,}.")
    return leaves


def _leaf(kind: str, subkind: str, table: Any) -> Leaf:
    place = f"{kind}.{subkind}" if subkind else kind
    if not isinstance(table, dict) or (subkind and not set(table) <= set(_LISTS)):
        raise InvalidArgument(
            f"In the taxonomy, {place} must be a table, of {', '.join(_LISTS)} and at most one level of finer kinds."
        )
    lists = {key: table.get(key, []) for key in _LISTS}
    for key, value in lists.items():
        if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
            raise InvalidArgument(f"In the taxonomy, {place}.{key} must be a list of texts.")
    name = (subkind or kind).replace("_", " ")
    called = lists["called"] if "called" in table else [name]
    return Leaf(kind, subkind, tuple(lists["looks"] or [f"a {name}"]), tuple(called), tuple(lists["marks"]))

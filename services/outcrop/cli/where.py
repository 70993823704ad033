"""`--where`: filters as people type them."""

import argparse
import re
from pathlib import Path
from typing import Any

from outcrop.cli.common import UsageError

_CONDITION = re.compile(r"(.+?)\s*(!=|>=|<=|=|>|<|~)\s*(.*)", re.DOTALL)


def add_where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="keep figures whose kind, label, predicted, document or metadata field is VALUE (repeat a KEY for any of "
        "several); also != < <= > >=, KEY~LAT,LON,50km and KEY~SOUTH,WEST,NORTH,EAST",
    )


def parse_where(texts: list[str]) -> list[tuple[str, Any]]:
    from outcrop.client import Between, Not
    from outcrop.client.inputs import path_id

    equal: dict[str, list[str]] = {}
    others: list[tuple[str, Any]] = []
    for text in texts:
        if not (parts := _CONDITION.fullmatch(text.strip())):
            raise UsageError(f"--where {text!r} is no condition; write KEY=VALUE")
        field, sign, value = parts.groups()
        # A document that was added from a path is known by that path made absolute.
        values = [value, path_id(value)] if field == "document" and value and not Path(value).is_absolute() else [value]
        if sign == "=":
            equal.setdefault(field, []).extend(values)
        elif sign == "!=":
            others.append((field, Not(values)))
        elif sign == "~":
            others.append((field, _area(value)))
        elif sign.startswith(">"):
            others.append((field, Between(min=value, exclude_min=sign == ">")))
        else:
            others.append((field, Between(max=value, exclude_max=sign == "<")))
    return [*equal.items(), *others]


def _area(text: str) -> Any:
    from outcrop.client import MapBox, Near

    try:
        numbers = [float(part) for part in text.removesuffix("km").split(",")]
        return Near(*numbers) if text.endswith("km") else MapBox(*numbers)
    except (TypeError, ValueError):
        raise UsageError(f"{text!r} is no area; write LAT,LON,50km or SOUTH,WEST,NORTH,EAST") from None

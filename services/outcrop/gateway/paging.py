"""Pages of a list. A token says where the last page ended, so a page costs the same however deep it lies."""

import base64
import json
from collections.abc import Iterable
from typing import Any, TypeVar

from google.protobuf.message import Message

from outcrop.errors import InvalidArgument

M = TypeVar("M", bound=Message)
T = TypeVar("T")
MAX_PAGE_BYTES = 3 << 20  # clients refuse replies over 4 MB unless they are told otherwise


def page_size(asked: int, default: int = 100, most: int = 1000) -> int:
    if asked < 0:
        raise InvalidArgument(f"The page size is {asked}; it cannot be negative.")
    return min(asked or default, most)


def take_page(items: Iterable[tuple[Any, M]], size: int) -> tuple[list[M], str]:
    """Takes pairs of a position and a message. Returns a page of the messages, and the token of the next."""
    page: list[M] = []
    room, last = MAX_PAGE_BYTES, None
    for position, message in items:
        room -= message.ByteSize()
        if len(page) == size or (page and room < 0):
            return page, token(last)
        page.append(message)
        last = position
    return page, ""


def token(place: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(place).encode()).decode()


def position(token: str, start: T) -> T:
    """The position that a token holds, which has the type of `start`."""
    if not token:
        return start
    try:
        value = json.loads(base64.urlsafe_b64decode(token))
        if isinstance(start, tuple) and isinstance(value, list) and list(map(type, value)) == list(map(type, start)):
            value = tuple(value)
        numbers = (part for part in (value if isinstance(value, tuple) else [value]) if isinstance(part, int))
        if type(value) is type(start) and all(abs(number) < 2**62 for number in numbers):
            return value
    except ValueError:
        pass
    raise InvalidArgument("The page token is not one that this call gave.")

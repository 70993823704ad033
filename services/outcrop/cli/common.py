"""What the commands share: their usual options, the connection, and messages."""

import argparse
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from outcrop.errors import FailedPrecondition

if TYPE_CHECKING:
    from outcrop.client import Client

Options = argparse.Namespace
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class UsageError(Exception):
    """The command line is wrong in a way that argparse cannot see."""


class Commands:
    def __init__(self, subparsers: Any) -> None:
        self._subparsers = subparsers

    def add(
        self, name: str, run: Callable[[Options], int | None], *, collection: bool = True, json: bool = True
    ) -> argparse.ArgumentParser:
        """The first line of `run`'s docstring is the command's help, and all of it its description."""
        text = run.__doc__ or ""
        parser = self._subparsers.add_parser(name, help=text.partition("\n")[0], description=text)
        parser.set_defaults(run=run, parser=parser, collection=os.environ.get("OUTCROP_COLLECTION", ""), json=False)
        if collection:
            parser.add_argument("--collection", metavar="NAME", default=argparse.SUPPRESS, help="default: `default`")
        if json:
            parser.add_argument("--json", action="store_true", help="print JSON Lines")
        return parser


def connect(options: Options) -> "Client":
    from outcrop.client import Client

    if not os.environ.get("OUTCROP_SERVER"):
        require_services()
    return Client(collection=options.collection)


def require_services() -> None:
    if not all(map(importlib.util.find_spec, ("onnxruntime", "grpc_health"))):
        raise FailedPrecondition(
            "This installation is the client alone. Set OUTCROP_SERVER to a server's address, or install Outcrop "
            "with its `cpu` or `gpu` extra to work on a data folder."
        )


def printable(text: object) -> str:
    """Users' text stays text: it cannot move a terminal's cursor or change its colours."""
    return _CONTROL.sub(" ", str(text))


def complain(message: str, *, lines: bool = False) -> None:
    print("\n".join(map(printable, message.splitlines())) if lines else printable(message), file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 1")
    return int(text)


def names(text: str) -> list[str]:
    """A,B,C."""
    return [name.strip() for name in text.split(",") if name.strip()]

"""Parses the command line, runs a command, and turns its errors into messages and an exit status."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from outcrop.cli.common import Commands, UsageError, complain
from outcrop.errors import InvalidArgument, OutcropError, UnreadableFile

_MODULES = (
    "serve",
    "add",
    "search",
    "figures",
    "files",
    "classifiers",
    "descriptors",
    "documents",
    "collections",
    "keys",
    "maintenance",
    "models",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="outcrop",
        description="Find, classify and search the figures of a geoscience archive.",
        epilog="Commands talk to OUTCROP_SERVER if that is set, and otherwise work on the data folder OUTCROP_HOME.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = Commands(parser.add_subparsers(title="commands", metavar="COMMAND", required=True))
    for module in _MODULES:
        importlib.import_module(f"outcrop.cli.{module}").register(commands)
    options = parser.parse_args(arguments)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its own log repeats, less clearly, what errors say
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
    except UsageError as error:
        options.parser.error(str(error))
    except OutcropError as error:
        complain(f"outcrop: {error}", lines=True)
        return 2 if isinstance(error, InvalidArgument) and not isinstance(error, UnreadableFile) else 1
    except BrokenPipeError:  # as when the output goes to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        complain(f"outcrop: {error.filename}: {error.strerror}" if error.filename else f"outcrop: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return status


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"outcrop {version('outcrop')}")
        parser.exit()

"""`outcrop backup`, `restore` and `doctor`."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, UsageError, complain, connect, count, printable, require_services
from outcrop.errors import FailedPrecondition

if TYPE_CHECKING:
    from outcrop.client.maintenance import Finding


def register(commands: Commands) -> None:
    parser = commands.add("backup", backup, collection=False, json=False)
    parser.add_argument("file", metavar="FILE", help="the tar file to write, or - for standard output")
    parser = commands.add("restore", restore, collection=False, json=False)
    parser.add_argument("file", metavar="FILE", help="a backup, or - for standard input")
    parser = commands.add("doctor", doctor, collection=False)
    parser.add_argument("--repair", action="store_true", help="also mend what can be mended")


def backup(options: Options) -> int:
    """Copy the whole archive into a tar file, while it stays in use."""
    piped = options.file == "-"
    if piped and sys.stdout.isatty():
        raise UsageError("a backup is not written to a terminal")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that an unfinished file is removed
    with connect(options) as client, _megabytes("Backing up, in MB", 0) as report:
        findings = client.backup(sys.stdout.buffer if piped else options.file, report=report)
    for finding in findings:
        complain(_line(finding))
    if findings:
        complain("The backup holds all the rest. `outcrop doctor --repair` mends what it can.")
    elif not piped:
        print(f"Backed up {Path(options.file).stat().st_size / 1e6:,.1f} MB to {printable(options.file)}.")
    return 1 if findings else 0


def restore(options: Options) -> None:
    """Fill an empty store from a backup.

    It writes straight to OUTCROP_STORE, or else to the data folder, while no server is running there.
    """
    require_services()
    from outcrop import settings
    from outcrop.backup.restore import restore as fill
    from outcrop.client.home import Home, Owned
    from outcrop.store.blobs import store_place

    if os.environ.get("OUTCROP_SERVER") and not os.environ.get("OUTCROP_STORE"):
        raise UsageError("a restore does not go through OUTCROP_SERVER. Unset that, or name a store with OUTCROP_STORE")
    with contextlib.ExitStack() as stack:
        file = sys.stdin.buffer if options.file == "-" else stack.enter_context(Path(options.file).open("rb"))
        try:
            if not os.environ.get("OUTCROP_STORE"):
                stack.enter_context(Home(settings.home()).owned(wait=False))
        except Owned as error:
            raise FailedPrecondition(f"{error} Stop it before a restore.") from None
        place = store_place(settings.home())
        with _megabytes("Restoring, in MB", os.fstat(file.fileno()).st_size) as report:
            fill(file, place, report)
    print(f"Restored into {printable(place)}. The index is filled when Outcrop next starts.")


def doctor(options: Options) -> int:
    """Compare the store, the catalogue and the index.

    The exit status is 1 while something is wrong.
    """
    from outcrop.cli.output import print_json

    with connect(options) as client:
        checkup = client.check(
            repair=options.repair, report=print_json if options.json else lambda f: print(_line(f), flush=True)
        )
    found, left = len(checkup.findings), sum(not finding.repaired for finding in checkup.findings)
    if not found:
        outcome = "nothing is wrong"
    elif options.repair:
        outcome = f"{count(found, 'problem')}, {found - left:,} repaired"
    else:
        outcome = f"{count(found, 'problem')}. `outcrop doctor --repair` mends what it can"
    summary = f"Checked {count(checkup.documents, 'document')} and {count(checkup.figures, 'figure')}: {outcome}."
    print(summary, file=sys.stderr if options.json else sys.stdout)
    return 1 if left else 0


def _line(finding: "Finding") -> str:
    parts = (finding.collection, finding.document_id, finding.problem + " Repaired." * finding.repaired)
    return printable(": ".join(filter(None, parts)))


@contextlib.contextmanager
def _megabytes(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar that is told of each further size. A `total` of 0 is unknown."""
    from outcrop.cli.output import progress

    done = 0

    def report(size: int) -> None:
        nonlocal done
        done += size
        advance(done // 10**6, max(total, done) // 10**6 if total else None)  # type: ignore[arg-type]

    with progress(title) as advance:
        yield report

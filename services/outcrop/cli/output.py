"""JSON Lines for programs; tables and progress bars for people."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, TypeVar

from outcrop.cli.common import Options, printable

if TYPE_CHECKING:
    from outcrop.client import Figure

T = TypeVar("T")
Advance = Callable[[float, float], None]
"""Takes how much is done, and of how much."""
_ALIGNED_ROWS = 500  # a longer table is printed in parts, as it arrives


def show(
    options: Options,
    items: Iterable[T],
    as_json: Callable[[T], Any],
    as_row: Callable[[T], Mapping[str, object]],
    *,
    empty: str = "",
) -> None:
    """`as_row` gives the table's cells by heading. The last column is cut to fit a terminal."""
    if options.json:
        for item in items:
            print_json(as_json(item))
        return
    from outcrop.batches import batches

    number = 0
    for number, rows in enumerate(batches(map(as_row, items), _ALIGNED_ROWS), 1):
        print_table(rows, header=number == 1)
    if not number and empty:
        print(empty, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(plain(value)), flush=True)


def plain(value: Any) -> Any:
    """As JSON can hold it."""
    if dataclasses.is_dataclass(value):
        value = {name: item for name, item in vars(value).items() if name != "image"}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value


def print_table(rows: Sequence[Mapping[str, object]], *, header: bool = True) -> None:
    import shutil

    from rich.cells import cell_len, set_cell_size

    columns = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
    lines = [[printable(name) for name in columns]] * header
    lines += [["" if row[name] is None else printable(row[name]) for name in columns] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    terminal = sys.stdout.isatty()
    room = max(shutil.get_terminal_size().columns, sum(widths[:-1]) + 2 * len(widths) + 20) if terminal else 10**6
    for number, cells in enumerate(lines):
        line = "  ".join(map(set_cell_size, cells, widths)).rstrip()
        line = line if cell_len(line) <= room else set_cell_size(line, room - 1) + "…"
        print(f"\x1b[1m{line}\x1b[0m" if terminal and header and not number else line)


def figure_row(figure: "Figure") -> dict[str, object]:
    caption = figure.caption if len(figure.caption) <= 160 else figure.caption[:159] + "…"
    return {
        "id": figure.id,
        "document": PureWindowsPath(figure.source).name or figure.source,  # it reads either kind of slash
        "page": figure.page,
        "kind": figure.kind,
        "labels": ", ".join(figure.labels),
        "predicted": ", ".join(label for p in figure.predictions.values() for label in (p.label, *p.other_labels)),
        "caption": caption,
    }


@contextlib.contextmanager
def progress(title: str) -> Iterator[Advance]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as parts
    from rich.console import Console

    columns = (
        parts.TextColumn(title, markup=False),
        parts.BarColumn(),
        parts.MofNCompleteColumn(),
        parts.TimeRemainingColumn(),
    )
    bar = parts.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
    task = bar.add_task("", total=None)

    def advance(done: float, total: float) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()  # only now, so that it does not fight with a model's download

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()

"""`outcrop figures`, `label`, `count`, `duplicates` and `export`."""

import itertools
import sys

from outcrop.cli.common import Commands, Options, UsageError, connect, count, names, positive
from outcrop.cli.where import add_where, parse_where


def register(commands: Commands) -> None:
    parser = commands.add("figures", figures)
    add_where(parser)
    parser.add_argument("--limit", type=positive, metavar="N")

    parser = commands.add("label", label, json=False)
    parser.add_argument("ids", type=names, metavar="ID[,ID...]")
    parser.add_argument("labels", nargs="*", metavar="LABEL")
    parser.add_argument("--clear", action="store_true", help="remove all their labels")

    parser = commands.add("count", count_figures)
    parser.add_argument(
        "by", nargs="*", default=["kind"], metavar="FIELD", help="default: kind; FIELD:year groups a date"
    )
    add_where(parser)
    parser.add_argument("--csv", action="store_true", help="print CSV")

    add_where(commands.add("duplicates", duplicates))

    parser = commands.add("export", export, json=False)
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder")
    add_where(parser)


def figures(options: Options) -> None:
    """List the figures in the archive."""
    from outcrop.cli.output import figure_row, plain, show

    where = parse_where(options.where)
    with connect(options) as client:
        show(options, itertools.islice(client.figures(where), options.limit), plain, figure_row, empty="No figures.")


def label(options: Options) -> None:
    """Set the labels of figures, in place of those they have."""
    if bool(options.labels) == options.clear:
        raise UsageError("give labels, or --clear")
    with connect(options) as client:
        client.set_labels(dict.fromkeys(options.ids, options.labels))
    print(f"{'Cleared' if options.clear else 'Labelled'} {count(len(options.ids), 'figure')}.")


def count_figures(options: Options) -> None:
    """Count figures by kind, label or any metadata fields."""
    from outcrop.cli.output import show
    from outcrop.client.export import write_csv

    where = parse_where(options.where)
    columns = [*(f"metadata.{field}" if field == "count" else field for field in options.by), "count"]
    with connect(options) as client:
        rows = [dict(zip(columns, (*values, n), strict=True)) for values, n in client.count(*options.by, where=where)]
    if options.csv:
        write_csv(sys.stdout, list(dict.fromkeys(columns)), (row.values() for row in rows))
    else:
        show(options, rows, dict, dict, empty="No figures.")


def duplicates(options: Options) -> None:
    """List the pictures that occur more than once, even rescaled or recompressed."""
    from outcrop.cli.output import figure_row, plain, show

    where = parse_where(options.where)
    with connect(options) as client:
        show(
            options,
            ((group, figure) for group, copies in enumerate(client.duplicates(where), 1) for figure in copies),
            lambda item: {"group": item[0], **plain(item[1])},
            lambda item: {"group": item[0], "size": f"{item[1].width} x {item[1].height}", **figure_row(item[1])},
            empty="No duplicates.",
        )


def export(options: Options) -> None:
    """Write figures to a folder at full resolution, with a CSV of captions, labels and metadata."""
    where = parse_where(options.where)
    with connect(options) as client:
        print(f"Exported {count(client.export(options.folder, client.figures(where)), 'figure')} to {options.folder}.")

"""`outcrop search`."""

import argparse
from typing import TYPE_CHECKING, Any

from outcrop.cli.common import Commands, Options, UsageError, complain, connect, count, names, positive
from outcrop.cli.descriptors import add_scale
from outcrop.cli.where import add_where, parse_where
from outcrop.errors import UnreadableFile

if TYPE_CHECKING:
    from outcrop.client import Hit


def register(commands: Commands) -> None:
    parser = commands.add("search", search)
    parser.add_argument("text", nargs="*", metavar="TEXT", help="what the figure shows, or words of its caption")
    example = parser.add_mutually_exclusive_group()
    example.add_argument("--image", metavar="FILE", help="find figures like this picture, or that contain it")
    example.add_argument("--figure", metavar="ID", help="find figures like this stored one")
    parser.add_argument("--region", type=_region, metavar="X0,Y0,X1,Y1", help="a part of the example, as fractions")
    parser.add_argument("--grain", type=_place, metavar="X,Y", help="find single grains like the example's one there")
    add_scale(parser, "of the --image, for the space grains")
    parser.add_argument("--space", action="append", default=[], metavar="S", help="repeat it to fuse several")
    add_where(parser)
    parser.add_argument(
        "--good", type=names, action="extend", default=[], metavar="ID,ID", help="results that were right"
    )
    parser.add_argument(
        "--bad", type=names, action="extend", default=[], metavar="ID,ID", help="results that were wrong"
    )
    parser.add_argument("--within", default="", metavar="kind|CLASSIFIER", help="only figures of the example's class")
    parser.add_argument(
        "--per-document", type=positive, default=0, metavar="N", help="group hits by document, N of each"
    )
    parser.add_argument("--keep-duplicates", action="store_true", help="list each copy of a picture")
    parser.add_argument("--limit", type=positive, default=10, metavar="N", help="default: 10")
    parser.add_argument("--offset", type=int, default=0, metavar="N", help="skip the first N hits")
    parser.add_argument("--export", metavar="FOLDER", help="also write the figures found there, with a CSV")


def search(options: Options) -> int:
    """Find figures by words, by example, or by a part of a picture."""
    from outcrop.cli.output import show

    text = " ".join(options.text).encode(errors="replace").decode()
    if not (text.strip() or options.image or options.figure or options.good):
        raise UsageError("the query is empty; give words, --image, --figure or --good")
    where = parse_where(options.where)
    passed = (
        "image",
        "figure",
        "region",
        "grain",
        "micrometres_per_pixel",
        "good",
        "bad",
        "within",
        "per_document",
        "keep_duplicates",
        "limit",
        "offset",
    )
    with connect(options) as client:
        try:
            hits = client.search(
                text, spaces=options.space, where=where, **{name: getattr(options, name) for name in passed}
            )
        except UnreadableFile as error:
            complain(f"{options.image or options.figure}: {error}")
            return 1
        empty = (
            "No figure matches."
            if hits or client.status().figures
            else "The archive is empty. `outcrop add PATH` fills it."
        )
        show(options, hits, _hit_json, hit_row, empty=empty)
        if options.export:
            complain(f"Exported {count(client.export(options.export, hits), 'figure')} to {options.export}.")
    return 0


def hit_row(hit: "Hit") -> dict[str, object]:
    from outcrop.cli.output import figure_row

    row = figure_row(hit.figure)
    match = hit.match and ",".join(f"{edge:.2f}" for edge in hit.match)
    caption = row.pop("caption")
    return {
        "score": f"{hit.score:.3f}",
        **row,
        "match": match,
        "copies": len(hit.duplicate_ids) or "",
        "caption": caption,
    }


def _hit_json(hit: "Hit") -> dict[str, Any]:
    from outcrop.cli.output import plain

    return {**plain(hit.figure), "score": hit.score, "match": hit.match, "duplicate_ids": hit.duplicate_ids}


def _region(text: str) -> tuple[float, ...]:
    return _fractions(text, 4, "no region; write four fractions such as 0.1,0.2,0.5,0.6")


def _place(text: str) -> tuple[float, ...]:
    return _fractions(text, 2, "no place; write two fractions such as 0.3,0.7")


def _fractions(text: str, length: int, problem: str) -> tuple[float, ...]:
    try:
        if len(values := tuple(map(float, text.split(",")))) == length:
            return values
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is {problem}")

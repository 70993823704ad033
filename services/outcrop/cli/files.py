"""`outcrop extract` and `embed`: commands that read files and store nothing."""

import functools
import math
from dataclasses import replace
from pathlib import Path

from outcrop.cli.common import Commands, Options, complain, connect


def register(commands: Commands) -> None:
    from outcrop.settings import PRECISIONS

    parser = commands.add("extract", extract, collection=False)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="save the pictures there")
    parser.add_argument("--no-ocr", action="store_true", help="read no text out of pictures and scans")
    parser.add_argument("--no-kinds", action="store_true", help="give no kinds, and so run no image model")

    parser = commands.add("embed", embed)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--space", default="clip", metavar="S", help="default: clip")
    parser.add_argument("--scales", metavar="1,2,3", help="the image's short side, in windows; default: 1,2")
    parser.add_argument(
        "--stride", metavar="F", help="as a fraction of a window; default: the fewest windows that cover"
    )
    parser.add_argument("--pooling", choices=("mean", "raw-mean", "median"), help="of the windows; default: mean")
    parser.add_argument("--precision", choices=("auto", *PRECISIONS), default="auto", metavar="P", help="%(choices)s")
    parser.add_argument("--merge", action="store_true", help="average the scales into one unit vector, as search does")


def extract(options: Options) -> int:
    """Find the figures and captions in files, and store nothing."""
    from outcrop.cli.inputs import Failures, each_file, find_files
    from outcrop.cli.output import figure_row, plain, show
    from outcrop.client import Figure
    from outcrop.client.export import save_picture

    def read(file: Path) -> list[tuple[Figure, Path | None]]:
        found = client.extract(
            file,
            images=bool(options.out),
            ocr=not options.no_ocr,
            kinds=not options.no_kinds,
            warn=lambda warning: complain(f"{file}: {warning}"),
        )
        saved = []
        for number, figure in enumerate(found, 1):
            path = save_picture(options.out, figure, str(number), figure.image) if figure.image else None
            saved.append((replace(figure, image=None), path))
        return saved

    def as_json(item: tuple[Figure, Path | None]) -> dict:
        stored_only = ("id", "document_id", "labels", "predictions", "metadata")
        line = {name: value for name, value in plain(item[0]).items() if name not in stored_only}
        return line | ({"file": str(item[1])} if item[1] else {})

    failures, files = Failures(), find_files(options.files)
    with connect(options) as client:
        items = (item for _, found in each_file(files, read, failures) for item in found)
        show(options, items, as_json, lambda item: figure_row(item[0]), empty="No figures.")
    return failures.status


def embed(options: Options) -> int:
    """Turn images into vectors: one for each scale, joined end to end."""
    from outcrop.cli.inputs import Failures, each_file, find_files
    from outcrop.cli.output import show
    from outcrop.client.embedding import AT_ONCE
    from outcrop.client.inputs import path_id

    given = [f"{name}={value}" for name in ("scales", "stride", "pooling") if (value := getattr(options, name))]
    space = "@".join([options.space, *given])

    def as_json(item: tuple[Path, list[list[float]]]) -> dict:
        vector = _unit([sum(column) for column in zip(*map(_unit, item[1]), strict=True)]) if options.merge else None
        values = vector or [value for scale in item[1] for value in scale]
        return {"source": path_id(item[0]), "vector": [float(f"{value:.7g}") for value in values]}

    def as_row(item: tuple[Path, list[list[float]]]) -> dict:
        vector = as_json(item)["vector"]
        start = " ".join(f"{value:+.4f}" for value in vector[:4])
        return {"file": item[0].name, "dimension": len(vector), "vector (--json prints all of it)": f"{start} …"}

    failures, files = Failures(), find_files(options.files)
    with connect(options) as client:
        work = functools.partial(client.embed, space=space, precision=options.precision, bulk=len(files) > 1)
        show(options, each_file(files, work, failures, workers=AT_ONCE), as_json, as_row)
    return failures.status


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]

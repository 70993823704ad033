"""`outcrop segment`, `fit` and `versions`."""

import argparse
import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outcrop.cli.common import Commands, Options, UsageError, complain, connect, count
from outcrop.cli.learning import whole

if TYPE_CHECKING:
    from outcrop.client.descriptors import Grain, Segmentation, SpaceVersion

_SUFFIXES = {
    "overlay": (".png", ".jpg", ".jpeg", ".tif", ".tiff"),
    "labels": (".png", ".tif", ".tiff"),
    "table": (".csv",),
}
_UNITS = {"micrometre": "µm", "pixel": "px"}


def register(commands: Commands) -> None:
    parser = commands.add("segment", segment)
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--figure", metavar="ID", help="a stored figure, in place of a file")
    add_scale(parser, "gives real sizes")
    parser.add_argument("--space", default="grains", metavar="S", help="with options, such as grains@colours=3")
    parser.add_argument("--overlay", type=Path, metavar="FILE.png", help="write the picture with its grains outlined")
    parser.add_argument("--labels", type=Path, metavar="FILE.png", help="write each pixel's grain number; or FILE.tif")
    parser.add_argument("--table", type=Path, metavar="FILE.csv", help="write a row for each grain")

    parser = commands.add("fit", fit)
    parser.add_argument("space", metavar="SPACE", help="grains, words or conv-words, with any options")
    parser.add_argument("--seed", type=whole, default=0, metavar="N", help="for another random start")

    parser = commands.add("versions", versions)
    parser.add_argument("--activate", type=whole, metavar="N", help="index the collection under this version")


def add_scale(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--micrometres-per-pixel", "--um-per-pixel", type=float, metavar="X", help=purpose)


def segment(options: Options) -> int:
    """Find and measure the grains of a micrograph, and store nothing.

    The outlines serve retrieval. They are no quantitative petrography.
    """
    from outcrop.cli.inputs import Failures, each_file, find_files
    from outcrop.cli.output import show
    from outcrop.client.inputs import path_id

    if bool(options.files) == bool(options.figure):
        raise UsageError("give files, or --figure")
    failures, files = Failures(), find_files(options.files)
    outputs = _outputs(options, files)

    def find(file: Path | None) -> "Segmentation":
        return client.segment(
            file,
            figure=options.figure,
            space=options.space,
            micrometres_per_pixel=options.micrometres_per_pixel,
            grains=options.json or "table" in outputs,
            label_image=options.labels and options.labels.suffix[1:],
            overlay=options.overlay and options.overlay.suffix[1:],
        )

    with connect(options) as client:
        found = ((path_id(file), own) for file, own in each_file(files, find, failures))
        if len(files) > 1:
            show(options, found, _as_json, _as_row)
            return failures.status
        for source, result in found if files else [(options.figure, find(None))] if options.figure else []:
            _write(result, outputs)
            show(options, [(source, result)], _as_json, _as_row)
            if not options.json and result.size_classes:
                _print_sizes(result)
    return failures.status


def fit(options: Options) -> None:
    """Fit a new version of grains, words or conv-words on the collection, and index under it.

    The space is added to the collection if need be. It is also fitted by itself, each time its figures double.
    """
    from outcrop.cli.collections import add_spaces, settle
    from outcrop.cli.jobs import follow
    from outcrop.errors import NotFound

    def fit_now() -> None:
        follow(client, client.fit_space(options.space, seed=options.seed))
        settle(client)

    with connect(options) as client:
        settle(client)
        known = len(list(client.space_versions()))
        try:
            fit_now()
        except NotFound:
            add_spaces(client, [options.space])  # which fits its first version, where it can
            if options.seed or len(list(client.space_versions())) == known:
                fit_now()
        _show_versions(options, list(client.space_versions())[-1:])


def versions(options: Options) -> None:
    """List the versions of the collection's fitted spaces, or go back to one."""
    from outcrop.cli.collections import settle

    with connect(options) as client:
        if options.activate is not None:
            client.activate_space_version(options.activate)
            settle(client)
        _show_versions(options, list(client.space_versions()))


def _outputs(options: Options, files: list[Path]) -> dict[str, Path]:
    outputs = {name: path for name in _SUFFIXES if (path := getattr(options, name))}
    if outputs and len(files) > 1:
        raise UsageError(f"--{next(iter(outputs))} is for one image, and there are {len(files):,}")
    taken = [file.resolve() for file in files]
    for name, path in outputs.items():
        if path.suffix.lower() not in _SUFFIXES[name]:
            raise UsageError(f"--{name} takes a file that ends in {' or '.join(_SUFFIXES[name])}")
        if path.resolve() in taken:
            raise UsageError(f"--{name} would overwrite {path}, which this command reads or writes already")
        taken.append(path.resolve())
    return outputs


def _write(result: "Segmentation", outputs: dict[str, Path]) -> None:
    from dataclasses import fields

    from outcrop.client.descriptors import Grain

    for name, path in outputs.items():
        if name == "table":
            measures = [field.name for field in fields(Grain) if field.name != "box"]
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow([*measures, "x0", "y0", "x1", "y1", "unit"])
                for grain in map(_rounded, result.grains):
                    writer.writerow([*(grain[measure] for measure in measures), *grain["box"], result.unit])
        else:
            path.write_bytes(result.overlay if name == "overlay" else result.label_image)
        complain(f"Wrote {path}.")


def _rounded(grain: "Grain") -> dict[str, Any]:
    """To the digits that the server measured."""
    values = {name: float(f"{value:.7g}") for name, value in vars(grain).items() if isinstance(value, float)}
    return vars(grain) | values | {"box": [round(edge, 6) for edge in grain.box]}


def _as_json(item: tuple[str, "Segmentation"]) -> dict[str, Any]:
    source, result = item
    shown = {name: value for name, value in vars(result).items() if not isinstance(value, bytes)}
    return {"source": source, **shown, "grains": [_rounded(grain) for grain in result.grains]}


def _as_row(item: tuple[str, "Segmentation"]) -> dict[str, object]:
    source, result = item
    sizes = {"mean diameter": result.mean_diameter, "D10": result.d10, "D50": result.d50, "D90": result.d90}
    return {
        "grains": f"{result.count:,}",
        "cover": f"{result.coverage:.0%}",
        **{name: f"{size:.4g} {_UNITS[result.unit]}" if size else None for name, size in sizes.items()},
        "colours": result.colours,
        "image": Path(source).name,
    }


def _print_sizes(result: "Segmentation") -> None:
    from outcrop.cli.output import print_table

    print()
    print_table(
        [
            {
                f"diameter, {_UNITS[result.unit]}": f"{own.least:.4g} to {own.most:.4g}",
                "class": own.name,
                "grains": f"{own.count:,}",
                "area": f"{own.area_share:4.0%} {'#' * round(40 * own.area_share)}",
            }
            for own in result.size_classes
        ]
    )


def _show_versions(options: Options, found: list["SpaceVersion"]) -> None:
    from outcrop.cli.output import plain, show

    def as_row(version: "SpaceVersion") -> dict[str, object]:
        return {
            "version": version.version,
            "space": version.space,
            "active": "yes" if version.active else "",
            "fitted": f"{version.create_time.astimezone():%Y-%m-%d %H:%M}",
            "on": count(version.figures, "figure"),
            "notes": " ".join(version.notes),
        }

    show(options, found, plain, as_row, empty="No space has been fitted. `outcrop fit SPACE` fits one.")

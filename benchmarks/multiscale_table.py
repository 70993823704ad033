"""The table of Todescato et al. (2023) on a labelled folder: baselines, scales and their combinations, by backbone.

    python benchmarks/multiscale_table.py FOLDER [--backbones clip,densenet121,resnext101] [--classifier auto]

Prints macro-F1 as a Markdown table, with the paper's linear layer unless told otherwise.
"""

import argparse
import itertools

from outcrop.client import Client

BACKBONES = "clip,densenet121,timm:resnext50_32x4d.a1h_in1k"
ROWS = {"Centre crop": "centre", "Whole image": "whole"} | {
    "+".join(f"N{scale}" for scale in scales): ",".join(scales)
    for count in (1, 2, 3)
    for scales in itertools.combinations("123", count)
}


def column(client: Client, options: argparse.Namespace, backbone: str) -> dict[str, str]:
    rows = dict(ROWS)
    if not backbone.startswith("densenet"):  # as in the paper
        del rows["Whole image"]
    spaces = [f"{backbone}@{layout}" for layout in rows.values()]
    study = client.evaluate(options.folder, spaces=spaces, classifiers=options.classifier, repeats=3)
    return {row: f"{100 * result.scores['macro_f1']:.1f}" for row, result in zip(rows, study.results, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--backbones", default=BACKBONES)
    parser.add_argument("--classifier", default="linear")
    options = parser.parse_args()
    with Client() as client:
        columns = {backbone: column(client, options, backbone) for backbone in options.backbones.split(",")}
    print("| |", " | ".join(f"`{backbone}`" for backbone in columns), "|")
    print("| --- " * (len(columns) + 1) + "|")
    for row in ROWS:
        print("|", " | ".join([row, *(own.get(row, "") for own in columns.values())]), "|")


if __name__ == "__main__":
    main()

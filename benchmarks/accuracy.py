"""Macro-F1 of the default classifier against a centre crop with logistic regression, on labelled folders.

    python benchmarks/accuracy.py FOLDER... [--rows centre,default,auto,fp32]

Prints a Markdown table. Folds are drawn three times; a folder with a split uses that. Vectors are cached.
"""

import argparse
from pathlib import Path

from outcrop.client import Client

ROWS = {
    "centre": ("Centre crop, logistic regression", {"spaces": "clip@centre", "classifiers": "logistic"}),
    "default": ("Defaults", {}),
    "auto": ("`--space auto`", {"spaces": "auto"}),
    "fp32": ("`--precision fp32`", {"precision": "fp32"}),
    "n1": ("`--space clip@1`", {"spaces": "clip@1"}),
    "n1-fp32": ("`--space clip@1 --precision fp32`", {"spaces": "clip@1", "precision": "fp32"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--rows", default="centre,default,auto,fp32", help=f"of {', '.join(ROWS)}")
    options = parser.parse_args()
    print("| |", " | ".join(folder.name for folder in options.folders), "|")
    print("| --- " * (len(options.folders) + 1) + "|")
    with Client() as client:
        for title, settings in (ROWS[row] for row in options.rows.split(",")):
            studies = [client.evaluate(folder, repeats=3, **settings) for folder in options.folders]
            cells = [f"{100 * study.results[0].scores['macro_f1']:.1f}" for study in studies]
            print("|", " | ".join([title, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
